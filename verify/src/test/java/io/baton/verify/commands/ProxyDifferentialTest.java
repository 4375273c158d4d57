package io.baton.verify.commands;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.protocol.resp.Reply;
import io.baton.proxy.Proxies;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import io.baton.server.Servers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever stands behind the proxy, its clients get the replies of one standalone Valkey. */
class ProxyDifferentialTest {
  private static final int PIPELINE = 50;
  private static final int PIPELINES_PER_FAMILY = 24;
  private static final String UNSUPPORTED = ".* does not work through the proxy: .*";

  @AutoClose private final Servers servers;

  ProxyDifferentialTest(@TempDir Path directory) {
    servers = new Servers(directory);
  }

  @Test
  void beforeAStandaloneServer() throws IOException {
    run(Proxies.start(servers, servers.baton()), servers.valkey(), 3, UNSUPPORTED);
  }

  @ParameterizedTest
  @ValueSource(strings = {"baton", "valkey-server"})
  void beforeACluster(String program) throws IOException {
    Endpoint proxy =
        Proxies.start(servers, servers.cluster(program, 3, "--databases", "1").getFirst());
    run(
        proxy,
        servers.valkey("--databases", "1"),
        1,
        UNSUPPORTED + "|CROSSSLOT .*|.* [cC]luster mode.*");
  }

  @Test
  void aWholeDatabaseTakesEveryCommandWithSeveralKeys() throws IOException {
    RespClient proxy = inWholeDatabase(proxyBeforeACluster());
    RespClient valkey = inWholeDatabase(servers.valkey());
    var comparison = new Comparison(error -> error.matches(UNSUPPORTED));
    var requests = new Requests(1);
    for (Family family : Family.ALL) {
      for (int i = 0; i < PIPELINES_PER_FAMILY; i++) {
        Stream<List<String>> drawn =
            Stream.generate(() -> requests.next(family))
                .filter(ProxyDifferentialTest::staysInItsDatabase);
        comparison.compare(
            family.getClass().getSimpleName(), drawn.limit(PIPELINE).toList(), proxy, valkey);
      }
      assertThat(scan(proxy, "COUNT 3")).isEqualTo(scan(valkey, "COUNT 3"));
    }
    assertThat(comparison.succeeded())
        .contains(
            "rename",
            "msetnx",
            "sunionstore",
            "zunion",
            "lmove",
            "blpop",
            "sort",
            "bitop",
            "pfmerge");
  }

  @Test
  void scriptsInAWholeDatabaseAnswerAsValkeysDo() throws IOException {
    RespClient proxy = inWholeDatabase(proxyBeforeACluster());
    RespClient valkey = inWholeDatabase(servers.valkey());
    List<String> lines =
        ScriptingTest.requests().stream()
            .filter(
                line ->
                    !line.toLowerCase(Locale.ROOT).matches(".*(select|function stats|^config).*"))
            .toList();

    assertThat(ScriptingTest.differences(lines, proxy, valkey))
        .allMatch(difference -> difference.matches(UNSUPPORTED));
  }

  @ParameterizedTest
  @ValueSource(strings = {"2", "3"})
  void subscribersHearWhatValkeysDo(String protocol) throws IOException {
    assertThat(conversation(proxyBeforeACluster(), protocol))
        .isEqualTo(conversation(servers.valkey(), protocol));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void transactionsEndAsValkeysDo(boolean clustered) throws IOException {
    RespClient valkey = inWholeDatabase(servers.valkey());
    RespClient proxy =
        inWholeDatabase(
            clustered ? proxyBeforeACluster() : Proxies.start(servers, servers.baton()));
    var comparison = new Comparison(error -> error.matches(UNSUPPORTED));
    var requests = new Requests(1);
    for (int i = 0; i < 500; i++) {
      List<List<String>> pipeline =
          requests.nextTransaction().stream()
              .filter(request -> !clustered || staysInItsDatabase(request))
              .toList();
      comparison.compare("in " + pipeline, pipeline, proxy, valkey);
    }
    assertThat(comparison.succeeded()).contains("watch", "multi", "discard", "set");
  }

  private Endpoint proxyBeforeACluster() throws IOException {
    return Proxies.start(servers, servers.cluster("baton", 3).getFirst());
  }

  private RespClient inWholeDatabase(Endpoint server) throws IOException {
    RespClient client = servers.connect(server);
    client.require("SELECT", "3");
    return client;
  }

  private static boolean staysInItsDatabase(List<String> request) {
    return !String.join(" ", request)
        .matches("(?is)(select|swapdb|move|reset|scan|copy.* db)( .*)?");
  }

  /**
   * Each step is a subscriber's command or, after a dash, a publisher's, and the frames it causes.
   */
  private List<Reply> conversation(Endpoint server, String protocol) throws IOException {
    RespClient subscriber = inWholeDatabase(server);
    RespClient publisher = inWholeDatabase(server);
    subscriber.require("HELLO", protocol);
    publisher.require("CONFIG", "SET", "notify-keyspace-events", "KEA");
    List<Reply> heard = new ArrayList<>();
    for (String step :
        List.of(
            "3 SUBSCRIBE a b a",
            "1 PSUBSCRIBE n?ws",
            "1 SSUBSCRIBE c",
            "1 - PUBLISH a one",
            "1 - PUBLISH news two",
            "1 - SPUBLISH c three",
            "0 - PUBLISH c unheard",
            "0 - PUBSUB NUMSUB a c",
            "0 - PUBSUB SHARDNUMSUB c",
            "1 PING",
            "1 SUBSCRIBE __keyspace@3__:key",
            "1 - SET key value",
            "1 PSUBSCRIBE __keyevent@3__:*",
            "2 - DEL key",
            "1 UNSUBSCRIBE b",
            "0 - PUBLISH b unheard",
            "1 SUNSUBSCRIBE",
            "1 SUNSUBSCRIBE",
            "1 PUNSUBSCRIBE n?ws",
            "1 PING end")) {
      List<String> words = List.of(step.split(" ", -1));
      if (words.get(1).equals("-")) {
        heard.add(publisher.call(words.subList(2, words.size()).toArray(String[]::new)));
      } else {
        subscriber.send(words.subList(1, words.size()).toArray(String[]::new));
      }
      for (int frames = Integer.parseInt(words.getFirst()); frames > 0; frames--) {
        heard.add(subscriber.receive());
      }
    }
    return heard;
  }

  private void run(Endpoint proxy, Endpoint valkey, int databases, String excusedErrors)
      throws IOException {
    var comparison = new Comparison(error -> error.matches(excusedErrors));
    var requests = new Requests(1);
    RespClient ours = servers.connect(proxy);
    RespClient theirs = servers.connect(valkey);
    for (Family family : Family.ALL) {
      String place = family.getClass().getSimpleName();
      for (int i = 0; i < PIPELINES_PER_FAMILY; i++) {
        // Where a page of SCAN ends is each server's own affair, so whole scans are compared.
        Stream<List<String>> drawn =
            Stream.generate(() -> requests.next(family))
                .filter(request -> !request.getFirst().equalsIgnoreCase("SCAN"));
        comparison.compare(place, drawn.limit(PIPELINE).toList(), ours, theirs);
      }
      for (String filter : List.of("COUNT 3", "MATCH *1", "MATCH {b}*", "TYPE string")) {
        assertThat(scan(ours, filter)).as(filter).isEqualTo(scan(theirs, filter));
      }
      Contents.compare(
          place,
          Contents.of(servers.connect(proxy), databases, false),
          Contents.of(servers.connect(valkey), databases, false));
    }
    assertThat(comparison.succeeded())
        .contains("mget", "mset", "del", "keys", "blpop", "xadd", "hello")
        .hasSizeGreaterThan(150);
  }

  private static Set<Reply> scan(RespClient server, String filter) throws IOException {
    Set<Reply> keys = new HashSet<>();
    String cursor = "0";
    do {
      List<Reply> page = server.require(("SCAN " + cursor + " " + filter).split(" ", -1)).asList();
      cursor = page.getFirst().asText();
      keys.addAll(page.getLast().asList());
    } while (!cursor.equals("0"));
    return keys;
  }
}
