package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.simulator.Answer;
import io.baton.simulator.SimClient;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Messages on a standalone node and its replicas. */
class PubSubTest extends Scenario {
  private final SimNode node = sim.node("a", "repl-diskless-sync-delay 0", "save ''").start();
  private final SimClient client = app.connect(node);
  private final List<String> heard = client.listen();

  @Test
  void channelsPatternsAndShardChannelsAreKeptApart() {
    assertThat(client.call("SUBSCRIBE news")).isEqualTo("[subscribe, news, 1]");
    assertThat(client.call("PSUBSCRIBE n*")).isEqualTo("[psubscribe, n*, 2]");
    assertThat(client.call("SSUBSCRIBE news")).isEqualTo("[ssubscribe, news, 1]");

    assertThat(node.call("PUBLISH news one")).isEqualTo("2");
    assertThat(node.call("SPUBLISH news two")).isEqualTo("1");
    assertThat(node.call("PUBLISH other three")).isEqualTo("0");
    sim.runFor(10);
    assertThat(heard)
        .containsExactly(
            "[message, news, one]", "[pmessage, n*, news, one]", "[smessage, news, two]");
    assertThat(node.call("PUBSUB NUMSUB news other")).isEqualTo("[news, 1, other, 0]");

    assertThat(client.call("RESET")).isEqualTo("RESET");
    assertThat(node.call("PUBSUB CHANNELS") + node.call("PUBSUB NUMPAT")).isEqualTo("[]0");
  }

  @Test
  void aResp2SubscriberMayOnlyListen() {
    client.call("SUBSCRIBE news");

    assertThat(client.call("GET key")).startsWith("-ERR Can't execute 'get'");
    assertThat(client.call("PING")).isEqualTo("[pong, ]");
    client.call("UNSUBSCRIBE");
    assertThat(client.call("GET key")).isEqualTo(Answer.NIL);
  }

  @Test
  void aMessageToOneselfDoesNotSplitAReply() {
    List.of("HELLO 3", "SUBSCRIBE news", "MULTI", "PUBLISH news own", "ECHO after")
        .forEach(client::call);

    assertThat(client.call("EXEC")).isEqualTo("[1, after]");
    client.call("PING");
    assertThat(heard).containsExactly("[message, news, own]");
  }

  @Test
  void messagesReachReplicasWithoutCountingAsChanges() {
    SimNode replica = sim.node("b", "save ''", "replicaof " + node.address() + " 6379").start();
    sim.pollUntil("the replica is in step", () -> replica.isInStepWith(node));
    SimClient far = app.connect(replica);
    List<String> heardFar = far.listen();
    far.call("SUBSCRIBE news");
    far.call("SSUBSCRIBE news");

    node.run("PUBLISH news one");
    node.run("SPUBLISH news two");
    sim.runUntil("both have arrived", () -> heardFar.size() == 2);
    assertThat(heardFar).containsExactly("[message, news, one]", "[smessage, news, two]");
    assertThat(node.info("rdb_changes_since_last_save")).isEqualTo("0");
  }

  @Test
  void notificationsTellOfNewMissingAndExpiredKeys() {
    node.run("CONFIG SET notify-keyspace-events Enmx");
    client.call("PSUBSCRIBE *");

    List.of("GET key", "SET key 1", "SET key 2 PX 10").forEach(node::run);
    sim.runFor(200);
    assertThat(heard)
        .containsExactly(
            "[pmessage, *, __keyevent@0__:keymiss, key]",
            "[pmessage, *, __keyevent@0__:new, key]",
            "[pmessage, *, __keyevent@0__:expired, key]");
  }

  @Test
  void aSubscriberThatDoesNotReadIsClosedAtTheHardLimit() {
    node.run("CONFIG SET client-output-buffer-limit", "pubsub 1mb 0 0");
    floodDeafSubscriber();

    assertThat(node.call("PUBSUB NUMSUB news")).isEqualTo("[news, 0]");
    assertThat(node.info("client_output_buffer_limit_disconnections")).isEqualTo("1");
    assertThat(node.call("CONFIG GET client-output-buffer-limit"))
        .contains("normal 0 0 0 slave 268435456 67108864 60 pubsub 1048576 0 0");
  }

  @Test
  void orAfterItsTimeOverTheSoftLimit() {
    node.run("CONFIG SET client-output-buffer-limit", "pubsub 0 1mb 3");
    floodDeafSubscriber();

    sim.runFor(2000);
    assertThat(node.call("PUBSUB NUMSUB news")).isEqualTo("[news, 1]");
    sim.runFor(3000);
    assertThat(node.call("PUBSUB NUMSUB news")).isEqualTo("[news, 0]");
  }

  private void floodDeafSubscriber() {
    client.call("SUBSCRIBE news");
    node.blockTo(app);
    for (int i = 0; i < 80; i++) {
      node.run("PUBLISH news", "m".repeat(100_000));
    }
    sim.runFor(10);
  }
}
