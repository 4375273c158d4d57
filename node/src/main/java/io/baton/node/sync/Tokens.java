package io.baton.node.sync;

import io.baton.node.config.Directives;
import io.baton.node.config.Settings;
import io.baton.node.host.Environment;
import io.baton.node.persistence.StateFile;
import io.baton.node.persistence.StateLines;
import io.baton.node.stream.Position;
import io.baton.protocol.peer.InSyncSet;
import io.baton.protocol.peer.InSyncSet.Member;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The tokens under which this node has all that it acknowledged, and the file that lets them
 * outlast a restart. A node acknowledges only under its current token, which is new in each
 * process. An earlier one counts again only if the data that was loaded is known to be complete for
 * it.
 */
final class Tokens {
  private static final int MAX_FORMER = 16;

  private final Environment environment;
  private final StateFile file;
  private final Runnable onSaved;

  /**
   * Former tokens for which the data is complete, and those for which it is as far as it was
   * synced.
   */
  private final Set<String> complete = new LinkedHashSet<>();

  private final Set<String> synced = new LinkedHashSet<>();
  private String current;
  private String scope = "";
  private boolean on;

  /** Whether the current token may be on record, and so belongs in the file. */
  private boolean inUse;

  /** Where the stream stood at the last orderly stop, or empty. */
  private String stoppedAt = "";

  private String durableText;
  private boolean saving;

  Tokens(Settings settings, Environment environment, Runnable onSaved) {
    this.environment = environment;
    this.onSaved = onSaved;
    this.file =
        new StateFile(
            settings.get(Directives.DIR).resolve("sync-" + settings.peerPort() + ".conf"),
            environment);
    this.current = newToken();
    this.durableText = text();
  }

  Path path() {
    return file.file();
  }

  /** Throws an {@link IllegalArgumentException} if the file is damaged. */
  void load() throws IOException {
    String text = file.read();
    if (text != null) {
      var lines = new StateLines(text);
      String tokens = "(" + InSyncSet.TOKEN + "(\\s+|$))*+";
      scope = lines.text("scope", "\\S*");
      on = lines.text("sync", "(?i)yes|no").equalsIgnoreCase("yes");
      synced.addAll(lines.words("synced", tokens));
      complete.addAll(lines.words("complete", tokens));
      stoppedAt = lines.text("stopped", "(\\w{40}\\s+\\d{1,18})?");
      durableText = text();
    }
  }

  /** Drops the tokens for which the data that was loaded may lack something. */
  void keepFor(@Nullable Position loaded, boolean fromLog) {
    String[] stop = stoppedAt.split("\\s+", -1);
    if (loaded == null
        || !loaded.replicationId().equals(stop[0])
        || loaded.offset() < Long.parseLong(stop[1])) {
      complete.clear();
    }
    if (loaded == null || !fromLog) {
      synced.clear();
    }
    save();
  }

  /** For the simulator. */
  void keepAll() {
    complete.addAll(synced);
  }

  String current() {
    return current;
  }

  /** The shard or group that the tokens belong to. */
  String scope() {
    return scope;
  }

  /** Whether the shard may be synchronous. */
  boolean isOn() {
    return on;
  }

  boolean isSaved() {
    return !saving;
  }

  boolean owns(String token) {
    return token.equals(current) || complete.contains(token) || synced.contains(token);
  }

  /** Whether this node has all that the member acknowledged. */
  boolean covers(Member member) {
    return member.token().equals(current)
        || complete.contains(member.token())
        || (member.durable() && synced.contains(member.token()));
  }

  void setOn(boolean now) {
    on = now;
    save();
  }

  /** Says whether the current token is in the file, and puts it there if not. */
  boolean prepare() {
    if (!inUse) {
      inUse = true;
      save();
    }
    return isSaved();
  }

  void enter(String newScope) {
    scope = newScope;
    on = false;
    dataLost();
  }

  void dataLost() {
    current = newToken();
    inUse = false;
    forgetFormer();
  }

  /** Once the current token is on record. */
  void forgetFormer() {
    complete.clear();
    synced.clear();
    save();
  }

  /**
   * Acknowledges no more under the current token, so that data saved from now on is complete for
   * it.
   */
  void retire(Position position) {
    complete.add(current);
    synced.add(current);
    current = newToken();
    inUse = false;
    stoppedAt = position.replicationId() + " " + position.offset();
    save();
  }

  private String newToken() {
    return environment.newId().substring(0, InSyncSet.TOKEN_LENGTH);
  }

  private void save() {
    String text = text();
    if (!saving && !text.equals(durableText)) {
      saving = true;
      file.write(
          text,
          () -> {
            saving = false;
            durableText = text;
            save();
            onSaved.run();
          });
    }
  }

  /** The scope is left out while it means nothing, so that an asynchronous node writes no file. */
  private String text() {
    List<String> logged =
        Stream.concat(synced.stream(), inUse ? Stream.of(current) : Stream.empty()).toList();
    return """
    version=%s
    scope=%s
    sync=%s
    synced=%s
    complete=%s
    stopped=%s
    """
        .formatted(
            StateLines.VERSION,
            on || !logged.isEmpty() || !complete.isEmpty() ? scope : "",
            on ? "yes" : "no",
            latest(logged),
            latest(List.copyOf(complete)),
            complete.isEmpty() ? "" : stoppedAt);
  }

  private static String latest(List<String> tokens) {
    return StateLines.join(tokens.subList(Math.max(0, tokens.size() - MAX_FORMER), tokens.size()));
  }
}
