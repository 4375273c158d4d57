package io.baton.verify.commands;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.protocol.resp.Reply;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import io.baton.server.Servers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Sends Baton and Valkey the same requests, and compares their keyspace notifications. */
class EventsTest {
  private static final String[] ALL_EVENTS = {"--notify-keyspace-events", "EA"};

  /**
   * CLIENT might close the listener. With MSETEX, Valkey stores keys that have expired already, and
   * it is silent about a BITFIELD that only makes its string longer.
   */
  private static final Set<String> LEFT_OUT = Set.of("BITFIELD", "CLIENT", "MSETEX");

  @AutoClose private final Servers servers;

  EventsTest(@TempDir Path directory) {
    servers = new Servers(directory);
  }

  @Test
  void everyCommandReportsValkeysEvents() throws IOException {
    Watched valkey = watch(servers.valkey(ALL_EVENTS));
    Watched baton = watch(servers.baton(ALL_EVENTS));
    Requests requests = new Requests(1);
    Map<String, String> differences = new TreeMap<>();
    for (int i = 0; i < 6000; i++) {
      List<String> request = requests.next();
      if (LEFT_OUT.contains(request.getFirst().toUpperCase(Locale.ROOT))) {
        continue;
      }
      List<String> ours = baton.eventsOf(request);
      List<String> theirs = valkey.eventsOf(request);
      if (!ours.equals(theirs)) {
        differences.putIfAbsent(
            request.getFirst(), "%s: Baton %s, Valkey %s%n".formatted(request, ours, theirs));
      }
    }
    assertThat(differences.values()).isEmpty();
  }

  private Watched watch(Endpoint server) throws IOException {
    RespClient listener = servers.connect(server);
    listener.require("PSUBSCRIBE", "__keyevent*");
    return new Watched(servers.connect(server), listener);
  }

  private record Watched(RespClient client, RespClient listener) {
    List<String> eventsOf(List<String> request) throws IOException {
      client.send(Requests.encode(request));
      client.receive();
      List<String> events = new ArrayList<>();
      for (List<Reply> heard = listener.call("PING").asList();
          !heard.getFirst().asText().equals("pong");
          heard = listener.receive().asList()) {
        events.add(heard.get(2).asText() + " " + heard.get(3).asText());
      }
      return events;
    }
  }
}
