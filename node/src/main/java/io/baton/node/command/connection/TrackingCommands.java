package io.baton.node.command.connection;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.call.Replies;
import io.baton.node.client.Connection;
import io.baton.node.client.Connections;
import io.baton.node.command.Options;
import io.baton.node.tracking.Tracker;
import io.baton.node.tracking.Tracker.Choices;
import io.baton.node.tracking.Tracker.Mode;
import io.baton.protocol.command.CommandErrors;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The subcommands of CLIENT for caching on the client's side. */
public final class TrackingCommands {
  private static final int MAX_PREFIXES_PER_CLIENT = 1024;

  private final Connections connections;

  public TrackingCommands(Connections connections) {
    this.connections = connections;
  }

  public void addTo(Handlers handlers) {
    handlers
        .add("client|tracking", this::track)
        .add("client|caching", TrackingCommands::caching)
        .add(
            "client|getredir", call -> call.reply().integer(Connection.of(call).trackingRedirect()))
        .add("client|trackinginfo", TrackingCommands::describe);
  }

  private void track(Call call) {
    Set<Mode> modes = EnumSet.noneOf(Mode.class);
    List<String> prefixes = new ArrayList<>();
    long redirect = 0;
    boolean noLoop = false;
    for (Options options = new Options(call, 3); options.hasNext(); ) {
      if (options.take("REDIRECT", 1)) {
        redirect = checkedRedirect(redirect, options);
      } else if (options.take("PREFIX", 1)) {
        prefixes.add(new String(call.arg(options.next()).toArray(), ISO_8859_1));
      } else if (options.take("NOLOOP")) {
        noLoop = true;
      } else {
        modes.add(mode(options));
      }
    }
    Connection client = Connection.of(call);
    if (SwitchCommands.isOn(call)) {
      Mode mode = checkedMode(modes, prefixes, client.tracker());
      checkPrefixes(prefixes, client.tracker());
      client.requireRoomToRemember(prefixes.stream().mapToLong(Tracker::bytesFor).sum());
      connections
          .tracking()
          .start(
              client,
              new Choices(mode, redirect, noLoop),
              mode == Mode.BCAST && prefixes.isEmpty() ? List.of("") : prefixes);
    } else {
      connections.tracking().stop(client);
    }
    call.reply().ok();
  }

  private long checkedRedirect(long earlier, Options options) {
    require(earlier == 0, "A client can only redirect to a single other client");
    long id = options.nextInteger();
    require(connections.withId(id) != null, "The client ID you want redirect to does not exist");
    return id;
  }

  private static Mode mode(Options options) {
    for (Mode mode : List.of(Mode.BCAST, Mode.OPTIN, Mode.OPTOUT)) {
      if (options.take(mode.name())) {
        return mode;
      }
    }
    throw CommandException.syntax();
  }

  private static Mode checkedMode(Set<Mode> asked, List<String> prefixes, @Nullable Tracker old) {
    boolean broadcast = asked.contains(Mode.BCAST);
    require(broadcast || prefixes.isEmpty(), "PREFIX option requires BCAST mode to be enabled");
    Mode mode = asked.stream().findFirst().orElse(Mode.DEFAULT);
    Mode before = old == null ? mode : old.choices().mode();
    String tooLate =
        " before disabling tracking for this client, and then re-enabling it with a different"
            + " mode.";
    require(
        old == null || broadcast == (before == Mode.BCAST),
        "You can't switch BCAST mode on/off" + tooLate);
    require(
        asked.size() <= 1,
        broadcast
            ? "OPTIN and OPTOUT are not compatible with BCAST"
            : "You can't specify both OPTIN mode and OPTOUT mode");
    require(
        mode == before || mode == Mode.DEFAULT || before == Mode.DEFAULT,
        "You can't switch OPTIN/OPTOUT mode" + tooLate);
    return mode;
  }

  private static void checkPrefixes(List<String> prefixes, @Nullable Tracker old) {
    List<String> existing = old == null ? List.of() : old.prefixes();
    require(
        existing.size() + prefixes.size() <= MAX_PREFIXES_PER_CLIENT,
        "a client may track at most " + MAX_PREFIXES_PER_CLIENT + " prefixes");
    for (int i = 0; i < prefixes.size(); i++) {
      requireApart(prefixes.get(i), existing, "an existing");
      requireApart(prefixes.get(i), prefixes.subList(i + 1, prefixes.size()), "another provided");
    }
  }

  private static void requireApart(String prefix, List<String> others, String which) {
    for (String other : others) {
      if (prefix.startsWith(other) || other.startsWith(prefix)) {
        throw new CommandException(
            "ERR Prefix '%s' overlaps with %s prefix '%s'.".formatted(prefix, which, other)
                + " Prefixes for a single client must not overlap.");
      }
    }
  }

  private static void caching(Call call) {
    Tracker tracker = Connection.of(call).tracker();
    if (tracker == null) {
      throw new CommandException(CommandErrors.CACHING_WITHOUT_TRACKING);
    }
    boolean yes = call.is(2, "YES");
    require(yes || call.is(2, "NO"), "syntax error");
    if (tracker.choices().mode() != (yes ? Mode.OPTIN : Mode.OPTOUT)) {
      throw new CommandException(CommandErrors.cachingInOtherMode(yes));
    }

    tracker.setException(true);
    call.reply().ok();
  }

  private static void describe(Call call) {
    Tracker tracker = Connection.of(call).tracker();
    List<String> flags = tracker == null ? List.of("off") : flags(tracker);
    List<String> prefixes = tracker == null ? List.of() : tracker.prefixes();
    Replies reply = call.reply();
    reply.map(3);
    reply.bulk("flags");
    reply.set(flags.size());
    flags.forEach(reply::bulk);
    reply.field("redirect", Connection.of(call).trackingRedirect());
    reply.bulk("prefixes");
    reply.array(prefixes.size());
    prefixes.stream().sorted().forEach(prefix -> reply.bulk(prefix.getBytes(ISO_8859_1)));
  }

  private static List<String> flags(Tracker tracker) {
    List<String> flags = new ArrayList<>(List.of("on"));
    Mode mode = tracker.choices().mode();
    if (mode != Mode.DEFAULT) {
      flags.add(mode.name().toLowerCase(Locale.ROOT));
      if (tracker.hasException()) {
        flags.add(mode == Mode.OPTIN ? "caching-yes" : "caching-no");
      }
    }
    if (tracker.choices().noLoop()) {
      flags.add("noloop");
    }
    if (tracker.isRedirectBroken()) {
      flags.add("broken_redirect");
    }
    return flags;
  }

  private static void require(boolean condition, String refusal) {
    if (!condition) {
      throw new CommandException("ERR " + refusal);
    }
  }
}
