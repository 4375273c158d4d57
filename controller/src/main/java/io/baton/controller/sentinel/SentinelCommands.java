package io.baton.controller.sentinel;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.protocol.Version;
import io.baton.protocol.resp.RespWriter;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What clients send to a sentinel besides SENTINEL itself. */
final class SentinelCommands {
  private static final String WRONG_PASSWORD =
      "WRONGPASS invalid username-password pair or user is disabled.";
  private static final Pattern WHILE_SUBSCRIBED = Pattern.compile("p?(un)?subscribe|ping|quit");

  private final Sentinel sentinel;
  private final Discovery discovery;

  SentinelCommands(Sentinel sentinel) {
    this.sentinel = sentinel;
    this.discovery = new Discovery(sentinel);
  }

  void run(SentinelClient client, List<String> words) {
    String command = words.getFirst().toLowerCase(Locale.ROOT);
    List<String> arguments = words.subList(1, words.size());
    if (command.equals("post") || command.equals("host:")) {
      // A web page can make a browser send this.
      client.close();
    } else if (!isAdmitted(client) && !command.matches("auth|hello|quit")) {
      client.out.error("NOAUTH Authentication required.");
    } else if (onlyListens(client) && !WHILE_SUBSCRIBED.matcher(command).matches()) {
      client.out.error("ERR a subscriber may only subscribe, unsubscribe, PING and QUIT");
    } else if (arguments.isEmpty() && command.matches("auth|client|sentinel|p?subscribe")) {
      client.out.error("ERR wrong number of arguments for '" + command + "' command");
    } else {
      dispatch(client, command, arguments);
    }
  }

  private void dispatch(SentinelClient client, String command, List<String> arguments) {
    switch (command) {
      case "sentinel" -> discovery.run(client, arguments);
      case "ping" -> ping(client, arguments);
      case "auth" -> auth(client, arguments);
      case "hello" -> hello(client, arguments);
      case "client" -> describe(client, arguments);
      case "role" -> role(client.out);
      case "info" -> client.replyWith(sentinel.lookAtAll(), all -> client.out.verbatim(info(all)));
      case "subscribe" -> client.subscribe("", arguments);
      case "psubscribe" -> client.subscribe("p", arguments);
      case "unsubscribe" -> client.unsubscribe("", arguments);
      case "punsubscribe" -> client.unsubscribe("p", arguments);
      case "quit" -> {
        client.out.ok();
        client.close();
      }
      default ->
          client.out.error(
              "ERR unknown command '"
                  + command
                  + "'; this is a controller's Sentinel port, which holds no data");
    }
  }

  private boolean isAdmitted(SentinelClient client) {
    return client.hasLoggedIn || sentinel.rights().password().isEmpty();
  }

  private static boolean onlyListens(SentinelClient client) {
    return client.isSubscriber() && !client.out.isResp3();
  }

  private static void ping(SentinelClient client, List<String> arguments) {
    if (onlyListens(client)) {
      client.out.array(2);
      client.out.bulk("pong");
      client.out.bulk(arguments.isEmpty() ? "" : arguments.getFirst());
    } else if (arguments.isEmpty()) {
      client.out.status("PONG");
    } else {
      client.out.bulk(arguments.getFirst());
    }
  }

  private void auth(SentinelClient client, List<String> arguments) {
    if (arguments.size() > 2) {
      client.out.error("ERR syntax error");
    } else if (arguments.size() == 1 && sentinel.rights().password().isEmpty()) {
      // Clients know these words, and go on without a password.
      client.out.error(
          "ERR AUTH <password> called without any password configured for the default user.");
    } else if (logsIn(
        client, arguments.size() == 2 ? arguments.getFirst() : "default", arguments.getLast())) {
      client.out.ok();
    } else {
      client.out.error(WRONG_PASSWORD);
    }
  }

  private boolean logsIn(SentinelClient client, String user, String given) {
    String password = sentinel.rights().password();
    boolean proved =
        !password.isEmpty()
            && MessageDigest.isEqual(given.getBytes(UTF_8), password.getBytes(UTF_8));
    client.hasLoggedIn |= user.equals("default") && proved;
    return user.equals("default") && (proved || password.isEmpty());
  }

  private void hello(SentinelClient client, List<String> arguments) {
    String error = helloError(client, arguments);
    if (error != null) {
      client.out.error(error);
      return;
    }
    RespWriter out = client.out;
    out.useResp3(arguments.isEmpty() ? out.isResp3() : arguments.getFirst().equals("3"));
    out.map(6);
    Stream.of("server", "redis", "version", Version.REDIS, "proto").forEach(out::bulk);
    out.integer(out.isResp3() ? 3 : 2);
    out.bulk("id");
    out.integer(client.id);
    Stream.of("mode", "sentinel", "modules").forEach(out::bulk);
    out.array(0);
  }

  private @Nullable String helloError(SentinelClient client, List<String> arguments) {
    if (!arguments.isEmpty() && !arguments.getFirst().matches("[23]")) {
      return "NOPROTO unsupported protocol version";
    }
    for (int at = 1; at < arguments.size(); ) {
      String option = arguments.get(at);
      if (option.equalsIgnoreCase("AUTH") && at + 2 < arguments.size()) {
        if (!logsIn(client, arguments.get(at + 1), arguments.get(at + 2))) {
          return WRONG_PASSWORD;
        }
        at += 3;
      } else if (option.equalsIgnoreCase("SETNAME") && at + 1 < arguments.size()) {
        client.name = arguments.get(at + 1);
        at += 2;
      } else {
        return "ERR syntax error";
      }
    }
    return isAdmitted(client) ? null : "NOAUTH HELLO needs the option AUTH here";
  }

  private static void describe(SentinelClient client, List<String> arguments) {
    switch (arguments.getFirst().toLowerCase(Locale.ROOT) + " " + arguments.size()) {
      case "id 1" -> client.out.integer(client.id);
      case "getname 1" -> {
        if (client.name.isEmpty()) {
          client.out.nil();
        } else {
          client.out.bulk(client.name);
        }
      }
      case "setname 2" -> {
        client.name = arguments.getLast();
        client.out.ok();
      }
      // Nothing here lists the clients.
      case "setinfo 3" -> client.out.ok();
      default -> client.out.error("ERR unknown subcommand '" + arguments.getFirst() + "'");
    }
  }

  private void role(RespWriter out) {
    Set<String> names = sentinel.names();
    out.array(2);
    out.bulk("sentinel");
    out.array(names.size());
    names.forEach(out::bulk);
  }

  private String info(List<GroupView> groups) {
    List<String> lines =
        new ArrayList<>(
            List.of(
                "# Server",
                "redis_version:" + Version.REDIS,
                "server_name:baton",
                "redis_mode:sentinel",
                "run_id:" + sentinel.host().id(),
                "",
                "# Clients",
                "connected_clients:" + sentinel.clientCount(),
                "",
                "# Sentinel",
                "sentinel_masters:" + groups.size(),
                "sentinel_tilt:0"));
    for (int i = 0; i < groups.size(); i++) {
      GroupView group = groups.get(i);
      lines.add(
          "master%s:name=%s,status=%s,address=%s,slaves=%s,sentinels=%s"
              .formatted(
                  i,
                  group.name(),
                  group.primary().down() ? "sdown" : "ok",
                  group.primary().address(),
                  group.replicas().size(),
                  sentinel.host().otherSentinels().size() + 1));
    }
    return String.join("\r\n", lines) + "\r\n";
  }
}
