package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.simulator.SimClient;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The invalidations that a caching client gets. */
class TrackingTest extends Scenario {
  private final SimNode node = sim.node("a", "save ''").start();
  private final SimClient client = app.connect(node);
  private final List<String> heard = client.listen();

  @Test
  void aKeyIsReportedOnceForEachTimeItIsRead() {
    send("HELLO 3", "CLIENT TRACKING ON", "MGET a b");

    assertThat(after("SET a 1", "SET a 2", "SET c 1")).containsExactly("[invalidate, [a]]");
    send("GET a");
    assertThat(after("PEXPIRE a 10")).containsExactly("[invalidate, [a]]");
    assertThat(after("FLUSHALL")).containsExactly("[invalidate, (nil)]");
    assertThat(node.info("tracking_total_keys")).isEqualTo("0");
  }

  @Test
  void cachingAppliesToTheNextCommandOrTransaction() {
    send("HELLO 3", "CLIENT TRACKING ON OPTIN", "CLIENT CACHING yes", "GET a", "GET b");
    send("CLIENT CACHING yes", "MULTI", "GET c", "GET d", "EXEC", "GET e");
    assertThat(after("MSET a 1 b 1 c 1 d 1 e 1"))
        .containsExactly("[invalidate, [a]]", "[invalidate, [c]]", "[invalidate, [d]]");

    send("CLIENT TRACKING OFF", "CLIENT TRACKING ON OPTOUT", "CLIENT CACHING no", "GET a", "GET b");
    assertThat(after("MSET a 2 b 2")).containsExactly("[invalidate, [b]]");
  }

  @Test
  void aBroadcastHasOneCommandsKeysUnderAPrefixButNotOnesOwn() {
    send("HELLO 3", "CLIENT TRACKING ON BCAST PREFIX user: PREFIX x NOLOOP", "SET x 1 PX 500");

    assertThat(after("MSET user:1 a other b user:2 c"))
        .containsExactly("[invalidate, [user:1, user:2]]");
    sim.runFor(600);
    assertThat(after()).containsExactly("[invalidate, [x]]");
  }

  @Test
  void aRedirectReachesAResp2SubscriberUntilThatLeaves() {
    SimClient receiver = app.connect(node);
    String id = receiver.call("CLIENT ID");
    receiver.call("SUBSCRIBE __redis__:invalidate");
    List<String> received = receiver.listen();
    send("HELLO 3", "CLIENT TRACKING ON REDIRECT " + id, "MGET a b");

    assertThat(after("SET a 1")).isEmpty();
    assertThat(received).containsExactly("[message, __redis__:invalidate, [a]]");
    assertThat(after("CLIENT KILL ID " + id, "SET b 1"))
        .containsExactly("[tracking-redir-broken, " + id + "]");
  }

  @Test
  void aKeyEvictedBeforeACommandIsReportedBeforeItsReply() {
    node.run("CONFIG SET maxmemory 50kb maxmemory-policy volatile-random");
    send("HELLO 3", "CLIENT TRACKING ON", "SETEX volatile 1000 x", "GET volatile");

    client.queue("SETRANGE big 0", "b".repeat(60_000));
    assertThat(client.call("EXISTS big")).isEqualTo("1");
    assertThat(heard).containsExactly("[invalidate, [volatile]]");
  }

  @Test
  void aFullTableGivesUpAKey() {
    node.run("CONFIG SET tracking-table-max-keys 2");
    send("HELLO 3", "CLIENT TRACKING ON", "GET a", "GET b", "GET c");
    List<String> givenUp = after();
    assertThat(givenUp).hasSize(1);
    assertThat(Stream.concat(givenUp.stream(), after("MSET a 1 b 1 c 1").stream()))
        .containsExactlyInAnyOrder("[invalidate, [a]]", "[invalidate, [b]]", "[invalidate, [c]]");
  }

  @Test
  void theTableIsCompactCountedAndGivenBack() {
    List<SimClient> readers = Stream.generate(() -> app.connect(node)).limit(20).toList();
    for (SimClient reader : readers) {
      reader.call("CLIENT TRACKING ON");
      reader.call("EXISTS", keys(2000));
    }
    assertThat(node.info("tracking_total_items")).isEqualTo("40000");
    assertThat(Long.parseLong(node.info("mem_tracking"))).isBetween(2000 * 40L, 2000 * 100L);
    readers.forEach(reader -> reader.call("CLIENT TRACKING OFF"));
    assertThat(node.info("mem_tracking")).isEqualTo("0");
  }

  @Test
  void theTableLeavesMostOfMaxmemoryToTheData() {
    node.run("CONFIG SET maxmemory 400000");
    send("HELLO 3", "CLIENT TRACKING ON");
    client.call("EXISTS", keys(10_000));
    long kept = Long.parseLong(node.info("tracking_total_keys"));
    assertThat(Long.parseLong(node.info("mem_tracking"))).isBetween(50_000L, 100_000L);
    assertThat(after("SET a 1")).hasSize((int) (10_000 - kept)).doesNotHaveDuplicates();
  }

  @Test
  void aKeyWithManyReadersReachesThemAll() {
    List<List<String>> news = new ArrayList<>();
    for (int i = 0; i < 600; i++) {
      SimClient reader = app.connect(node);
      List.of("HELLO 3", "CLIENT TRACKING ON", "GET popular").forEach(reader::call);
      news.add(reader.listen());
    }
    after("SET popular 1");
    assertThat(news).containsOnly(List.of("[invalidate, [popular]]"));
    assertThat(node.info("tracking_total_items")).isEqualTo("0");
  }

  @Test
  void aBroadcastOfVeryManyKeysComesInParts() {
    send("HELLO 3", "CLIENT TRACKING ON BCAST");
    node.run("EVAL", "for i = 1, 25000 do redis.call('SET', 'key' .. i, 1) end", 0);
    List<String> messages = after();
    assertThat(messages).hasSize(3);
    assertThat(String.join("", messages).split("key", -1)).hasSize(25_001);
  }

  @Test
  void clientsThatHaveLeftDoNotPileUpUnderAKey() {
    send("CLIENT TRACKING ON");
    for (int i = 0; i < 100; i++) {
      SimClient passing = app.connect(node);
      List.of("CLIENT TRACKING ON", "GET popular", "QUIT").forEach(passing::call);
    }

    assertThat(Long.parseLong(node.info("tracking_total_items"))).isBetween(1L, 6L);
  }

  private static Object[] keys(int count) {
    return IntStream.range(0, count).mapToObj(i -> "key:" + i).toArray();
  }

  private void send(String... commands) {
    List.of(commands).forEach(command -> client.send(command).success());
  }

  /** What the client has heard since the last time, once another has run these commands. */
  private List<String> after(String... commands) {
    List.of(commands).forEach(node::run);
    sim.runFor(10);
    List<String> news = List.copyOf(heard);
    heard.clear();
    return news;
  }
}
