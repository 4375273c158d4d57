package io.baton.node.replication;

import static io.baton.node.config.Directives.CLUSTER_DATABASES;
import static io.baton.node.config.Directives.CLUSTER_ENABLED;
import static io.baton.node.config.Directives.REPLICAOF;
import static io.baton.node.config.Directives.REPLICA_ANNOUNCE_IP;
import static io.baton.node.config.Directives.REPLICA_ANNOUNCE_PORT;

import io.baton.node.call.RequestBuffer;
import io.baton.node.config.Settings;
import io.baton.node.stream.Position;
import io.baton.protocol.resp.InputBuffer;
import io.baton.protocol.resp.ProtocolException;
import io.baton.protocol.resp.RespWriter;
import io.baton.runtime.Clock;
import io.baton.runtime.Link;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A replica introduces itself and asks to continue from where its data stands. */
final class Handshake implements SyncStage {
  private static final Pattern CONTINUE = Pattern.compile("\\+CONTINUE (\\w{40})");
  private static final Pattern FULL =
      Pattern.compile("\\+FULLRESYNC (\\w{40}) (\\d{1,18})( KEEP)?");

  private final Clock clock;
  private final Replication replication;
  private final Link link;
  private final PrimaryLink.@Nullable Promotion promotion;
  private int unansweredOptions;
  private String refusal = "";

  Handshake(
      Settings settings,
      Clock clock,
      Replication replication,
      Link link,
      PrimaryLink.@Nullable Promotion promotion) {
    this.clock = clock;
    this.promotion = promotion;
    this.replication = replication;
    this.link = link;

    int announcedPort = settings.get(REPLICA_ANNOUNCE_PORT);
    offer(
        "REPLCONF",
        "listening-port",
        Integer.toString(announcedPort == 0 ? settings.replicationPort() : announcedPort));
    if (!settings.get(REPLICA_ANNOUNCE_IP).isEmpty()) {
      offer("REPLCONF", "ip-address", settings.get(REPLICA_ANNOUNCE_IP));
    }
    offer("REPLCONF", "capa", "eof", "capa", "psync2", "capa", "baton-sync");
    // Without this, Valkey will not send a snapshot in which a field has a deadline.
    offer("REPLCONF", "version", "9.0.0");
    offer(
        Stream.concat(Stream.of("REPLCONF"), replication.host().identity().stream())
            .toArray(String[]::new));
    if (promotion != null) {
      offer("REPLCONF", "baton-epoch", Long.toString(promotion.epoch()));
    } else if (settings.get(CLUSTER_ENABLED)) {
      offer("REPLCONF", "capa", "baton-keep");
      // This comes last, since its answer is noted.
      offer("REPLCONF", "baton-sharded-databases", settings.get(CLUSTER_DATABASES).toString());
    } else if (settings.get(REPLICAOF).isEmpty()) {
      // A plain primary follows a node only to take its data back after a restart.
      offer("REPLCONF", "capa", "baton-recover");
    }
  }

  @Override
  public SyncStage read(RequestBuffer buffer) throws ProtocolException {
    InputBuffer input = buffer.plain();
    for (String line = input.takeLine(); line != null; line = input.takeLine()) {
      if (unansweredOptions == 0) {
        return afterPsync(line);
      }
      // An older primary may refuse an option; whether it will feed us shows in PSYNC's answer.
      unansweredOptions--;
      if (unansweredOptions == 0) {
        replication.setPrimaryHasWholeDatabases(line.equals("+OK"));
        sendPsync();
      }
    }
    return this;
  }

  private void offer(String... words) {
    unansweredOptions++;
    link.send(RespWriter.encode(words));
  }

  /** Not pipelined, since Valkey refuses PSYNC while it still owes a reply. */
  private void sendPsync() {
    Position position = replication.position();
    String replicationId = position == null ? "?" : position.replicationId();
    String next = position == null ? "-1" : Long.toString(position.offset() + 1);
    link.send(
        promotion == null
            ? RespWriter.encode("PSYNC", replicationId, next)
            : RespWriter.encode("PSYNC", replicationId, next, "FAILOVER"));
  }

  private SyncStage afterPsync(String answer) throws ProtocolException {
    Matcher partial = CONTINUE.matcher(answer);
    Position position = replication.position();
    if (partial.matches() && position != null) {
      replication.rename(partial.group(1));
      return new StreamApplier(clock, replication, link, position.database());
    }
    Matcher full = FULL.matcher(answer);
    if (full.matches() && !replication.host().sync().mayTakeSnapshot()) {
      throw new ProtocolException(
          "this node has asked to lead, and keeps its data until it has an answer");
    }
    if (full.matches()) {
      return new SnapshotTransfer(
          clock,
          replication,
          link,
          full.group(1),
          Long.parseLong(full.group(2)),
          /* keepsOldData= */ full.group(3) != null);
    }
    refusal = answer;
    throw new ProtocolException("it answered PSYNC with " + answer);
  }

  /** The answer to PSYNC, if that was neither a partial nor a full resync; or else empty. */
  String refusal() {
    return refusal;
  }
}
