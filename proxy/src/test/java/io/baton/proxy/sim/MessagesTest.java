package io.baton.proxy.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.node.sim.SimNode;
import io.baton.simulator.SimClient;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What reaches a client unasked: messages, keyspace notifications and invalidations. */
class MessagesTest extends ProxyScenario {
  private static final String EVERYTHING = "[invalidate, (nil)]";

  private final SimClient listener = app.connect(proxy);
  private final List<String> heard = listener.listen();

  @Test
  void noShardMessageIsMissedInAMove() {
    listener.call("SSUBSCRIBE b");
    startMove("b");
    List<String> published = new ArrayList<>();
    for (int i = 0; i < 1000; i++) {
      if (first.call("SPUBLISH b", i).startsWith("-")) {
        second.run("SPUBLISH b", i);
      }
      published.add("[smessage, b, " + i + "]");
      sim.runFor(2);
    }

    assertThat(heard).isEqualTo(published);
    assertThat(first.call("PUBSUB SHARDCHANNELS")).isEqualTo("[]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"SSUBSCRIBE b", "SUBSCRIBE news", "PSUBSCRIBE __keyevent@*"})
  void aSubscriberIsClosedWhenItsLinkBreaks(String command) {
    listener.call(command);
    proxy.cutFrom(first);
    sim.runUntil("it is closed", () -> !listener.isOpen());
  }

  @ParameterizedTest
  @ValueSource(strings = {"SSUBSCRIBE b", "PSUBSCRIBE __keyevent@*"})
  void aSubscriberIsClosedWhenItsNodeFailsInSilence(String command) {
    listener.call(command);
    first.losePower();
    sim.runUntil("it is closed", () -> !listener.isOpen());
  }

  /** As Celery does, which sends its task without awaiting the confirmation. */
  @Test
  void aMessageRightAfterASubscriptionArrives() {
    for (SimClient each : List.of(listener, client)) {
      each.call("SELECT 4");
    }
    listener.call("SUBSCRIBE earlier");
    listener.call("UNSUBSCRIBE");
    for (int i = 0; i < 20; i++) {
      listener.send("SUBSCRIBE task" + i);
      client.call("LPUSH tasks", i);
      client.queue("MULTI");
      client.queue("SET result", i);
      client.queue("PUBLISH task" + i, "done");
      assertThat(client.call("EXEC")).isEqualTo("[OK, 1]");
      sim.runFor(5);
      assertThat(heard).contains("[message, task" + i + ", done]");
      listener.send("UNSUBSCRIBE");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "P", "S"})
  void anUnsubscriptionIsConfirmedOnlyWhenTheNodeHasIt(String prefix) {
    listener.call(prefix + "SUBSCRIBE b");
    first.pause();
    listener.send(prefix + "UNSUBSCRIBE b");
    listener.send("QUIT");
    sim.runFor(50);
    assertThat(listener.isOpen()).isTrue();

    first.resume();
    sim.runUntil("it is answered", () -> !listener.isOpen());
  }

  @Test
  void aPatternGetsEachShardsEventsAndEachMessageOnce() {
    listener.call("PSUBSCRIBE *");
    client.call("MSET a 1 b 1 c 1");
    firstReplica.run("CLUSTER FAILOVER");
    awaitPromotion(firstReplica);
    firstReplica.run("SET f 1");
    client.call("PUBLISH news hello");
    sim.runFor(1000);

    assertThat(heard)
        .containsExactlyInAnyOrder(
            "[pmessage, *, __keyevent@0__:set, a]",
            "[pmessage, *, __keyevent@0__:set, b]",
            "[pmessage, *, __keyevent@0__:set, c]",
            "[pmessage, *, __keyevent@0__:set, f]",
            "[pmessage, *, news, hello]");
  }

  @Test
  void aRestartedNodeAnnouncesWhatTheApplicationChose() {
    listener.call("PSUBSCRIBE __keyevent@*");
    firstReplica.configure("notify-keyspace-events ''").terminate();
    sim.runUntil("it has stopped", () -> !firstReplica.isUp());
    firstReplica.start();
    sim.runUntil("it is in step", () -> firstReplica.isInStepWith(first));
    firstReplica.run("CLUSTER FAILOVER");
    awaitPromotion(firstReplica);
    client.call("SET b 1");
    sim.runFor(100);

    assertThat(heard).containsExactly("[pmessage, __keyevent@*, __keyevent@0__:set, b]");
  }

  @Test
  void noEventIsMissedOnANodeThatGetsSlotsAsSoonAsItHasJoined() {
    listener.call("PSUBSCRIBE __keyevent@*");
    SimNode fresh = sim.node("fresh", "cluster-enabled yes", "save ''").start();
    fresh.run("CLUSTER MEET", first.address(), SimNode.PORT);
    String id = fresh.id();
    sim.runUntil(
        "the move begins",
        () ->
            fresh.call("CLUSTER INFO").contains("cluster_known_nodes:7")
                && first.call("CLUSTER MIGRATESLOTS SLOTSRANGE 3300 3300 NODE", id).equals("OK"));
    sim.runUntil("the new node takes a write", () -> fresh.call("SET b 1").equals("OK"));
    sim.runFor(1000);

    assertThat(heard).containsExactly("[pmessage, __keyevent@*, __keyevent@0__:set, b]");
    assertThat(listener.isOpen()).isTrue();
  }

  @Test
  void aTrackingClientHearsOfWhatItRead() {
    listener.call("HELLO 3");
    assertThat(listener.call("CLIENT TRACKING ON")).isEqualTo("OK");
    listener.call("MGET a b");
    client.call("MSET a 1 b 1 c 1");
    sim.runFor(50);
    assertThat(heard).containsExactlyInAnyOrder("[invalidate, [a]]", "[invalidate, [b]]");

    listener.call("GET b");
    proxy.cutFrom(first);
    sim.runFor(50);
    assertThat(heard).endsWith(EVERYTHING);

    listener.call("GET b");
    move("b");
    sim.runFor(1000);
    listener.call("GET b");
    heard.clear();
    client.call("SET b 2");
    sim.runFor(50);
    assertThat(heard).containsExactly("[invalidate, [b]]");
  }

  @Test
  void onlyReadsThatOptInAreTracked() {
    listener.call("HELLO 3");
    listener.call("CLIENT TRACKING ON OPTIN");
    listener.call("CLIENT CACHING YES");
    listener.call("GET a");
    listener.call("GET b");
    List.of("CLIENT CACHING YES", "MULTI", "GET c", "EXEC").forEach(listener::call);
    client.call("MSET a 1 b 1 c 1");
    sim.runFor(50);

    assertThat(heard).containsExactlyInAnyOrder("[invalidate, [a]]", "[invalidate, [c]]");
    assertThat(listener.call("CLIENT TRACKING ON BCAST")).contains("can't switch BCAST");
    assertThat(listener.call("CLIENT TRACKINGINFO"))
        .isEqualTo("[flags, [on, optin], redirect, 0, prefixes, []]");
  }

  @Test
  void broadcastsAreRedirectedToASubscriber() {
    String id = listener.call("CLIENT ID");
    listener.call("SUBSCRIBE __redis__:invalidate");
    assertThat(client.call("CLIENT TRACKING ON BCAST PREFIX a PREFIX b REDIRECT", id))
        .isEqualTo("OK");
    assertThat(client.call("CLIENT GETREDIR")).isEqualTo(id);
    app.connect(proxy).call("MSET a 1 b 1 c 1");
    sim.runFor(100);

    assertThat(heard)
        .containsExactlyInAnyOrder(
            "[message, __redis__:invalidate, [a]]", "[message, __redis__:invalidate, [b]]");
  }
}
