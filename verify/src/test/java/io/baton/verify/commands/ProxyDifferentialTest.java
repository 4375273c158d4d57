package io.baton.verify.commands;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.protocol.resp.Reply;
import io.baton.proxy.Proxies;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import io.baton.server.Servers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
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
  void transactionsEndAsValkeysDo() throws IOException {
    RespClient valkey = servers.connect(servers.valkey());
    RespClient proxy = servers.connect(Proxies.start(servers, servers.baton()));
    var comparison = new Comparison(error -> error.matches(UNSUPPORTED));
    var requests = new Requests(1);
    for (int i = 0; i < 500; i++) {
      List<List<String>> pipeline = requests.nextTransaction();
      comparison.compare("in " + pipeline, pipeline, proxy, valkey);
    }
    assertThat(comparison.succeeded()).contains("watch", "multi", "discard", "set");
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
