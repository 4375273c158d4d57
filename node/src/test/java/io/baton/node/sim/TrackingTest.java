package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.simulator.SimClient;
import java.util.List;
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
    node.run("CONFIG SET maxmemory 100kb maxmemory-policy volatile-random");
    send("HELLO 3", "CLIENT TRACKING ON", "SETEX volatile 1000 x", "GET volatile");

    client.queue("SET big", "b".repeat(200_000));
    assertThat(client.call("EXISTS big")).isEqualTo("1");
    assertThat(heard).containsExactly("[invalidate, [volatile]]");
  }

  @Test
  void aFullTableGivesUpItsOldestKey() {
    node.run("CONFIG SET tracking-table-max-keys 2");
    send("HELLO 3", "CLIENT TRACKING ON", "GET a", "GET b", "GET c");

    assertThat(after()).containsExactly("[invalidate, [a]]");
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
