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
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the random requests of {@link DifferentialTest} leave out. */
class SortedSetTest {
  @AutoClose private final Servers servers;
  private final Endpoint endpoint;
  private final RespClient baton;

  SortedSetTest(@TempDir Path directory) throws IOException {
    servers = new Servers(directory);
    endpoint = servers.baton();
    baton = servers.connect(endpoint);
  }

  @Test
  void writesRaiseValkeysEvents() throws IOException {
    assertThat(events(endpoint)).hasSizeGreaterThan(20).isEqualTo(events(servers.valkey()));
  }

  @Test
  void eachRestoresTheSmallAndLargeSetsThatTheOtherDumped() throws IOException {
    RespClient valkey = servers.connect(servers.valkey());
    String[] read = {"ZRANGE", "key", "0", "-1", "WITHSCORES"};
    for (int size : List.of(20, 300)) {
      valkey.require("ZADD", "key", "inf", "top", "-inf", "bottom", "1e300", "7");
      for (int i = 0; i < size; i++) {
        valkey.require("ZADD", "key", "" + (i - 10) / 3.0, "member" + i);
      }
      Reply expected = valkey.require(read);
      Servers.carry("key", valkey, baton, "key");
      assertThat(baton.require(read)).isEqualTo(expected);
      Servers.carry("key", baton, valkey, "key");
      assertThat(valkey.require(read)).isEqualTo(expected);
    }
  }

  @Test
  void waitingClientsAreServedInOrderByAStoredResult() throws IOException {
    List<RespClient> waiting = new ArrayList<>();
    for (String line : List.of("BZPOPMAX key 0", "BZMPOP 0 1 key MIN COUNT 5")) {
      waiting.add(servers.connect(endpoint));
      waiting.getLast().send(words(line));
      waiting.getLast().flush();
      Servers.eventually(
          () ->
              assertThat(Servers.info(baton))
                  .containsEntry("blocked_clients", "" + waiting.size()));
    }
    baton.require(words("ZADD source 1 low 2 high"));
    baton.require(words("ZUNIONSTORE key 1 source"));

    assertThat(waiting.getFirst().receive().asList())
        .map(Reply::asText)
        .containsExactly("key", "high", "2");
    assertThat(waiting.getLast().receive().asList().getLast().asList()).hasSize(1);
    assertThat(baton.require("EXISTS", "key").asLong()).isZero();
  }

  @Test
  void randomMembersRepeatOnlyIfAskedToAndWithinLimits() throws IOException {
    for (int i = 0; i < 200; i++) {
      baton.require("ZADD", "key", "" + i, "member" + i);
    }
    for (int count : List.of(10, 150)) {
      assertThat(baton.require("ZRANDMEMBER", "key", "" + count).asList())
          .hasSize(count)
          .doesNotHaveDuplicates();
    }
    assertThat(Set.copyOf(baton.require("ZRANDMEMBER", "key", "-10000").asList())).hasSize(200);

    baton.require("ZADD", "long", "1", "x".repeat(1 << 20));
    assertThat(baton.call("ZRANDMEMBER", "long", "-1000").toString()).contains("at most");
    assertThat(baton.call("ZRANDMEMBER", "key", "" + -Long.MAX_VALUE).toString())
        .contains("at most");
  }

  private List<Reply> events(Endpoint server) throws IOException {
    RespClient client = servers.connect(server);
    RespClient listener = servers.connect(server);
    client.require("CONFIG", "SET", "notify-keyspace-events", "KA");
    listener.require("PSUBSCRIBE", "*");
    String writes =
        """
        ZADD a 1 p 2 q 3 r 4 s 5 t 6 u 7 v 8 w, ZADD a 1 p, ZADD a INCR 1 p, ZINCRBY a 1 p, \
        ZUNIONSTORE b 1 a, ZINTERSTORE b 1 a, ZDIFFSTORE b 1 a, ZRANGESTORE b a 0 0, \
        ZREMRANGEBYLEX b - +, SORT a ALPHA STORE c, SORT none STORE c, ZREM a p, ZREM a p, \
        ZREMRANGEBYRANK a 0 0, ZREMRANGEBYSCORE a 3 3, ZPOPMIN a, BZPOPMAX a 0, ZMPOP 1 a MAX COUNT 9, \
        GEOADD g 1 1 p, GEORADIUS g 1 1 1 km STORE h, GEOSEARCHSTORE h g FROMMEMBER p BYBOX 1 1 m, \
        ZDIFFSTORE h 2 g g, PUBLISH end end\
        """;
    for (String line : writes.split(", ", -1)) {
      client.require(words(line));
    }
    List<Reply> events = new ArrayList<>();
    do {
      events.add(listener.receive());
    } while (!events.getLast().asList().getLast().asText().equals("end"));
    return events;
  }

  private static String[] words(String line) {
    return line.split(" ", -1);
  }
}
