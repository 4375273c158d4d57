package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.simulator.Answer;
import io.baton.simulator.SimClient;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What becomes of the clients that wait for, listen to, watch or cache a slot that leaves. */
class FollowingTheSlotTest extends MoveScenario {
  private static final String OTHER_KEY = STAYING + "key";

  enum Way {
    MOVED,
    /** The target claims it at a higher epoch, with no move. */
    TAKEN
  }

  @ParameterizedTest
  @EnumSource
  void blockedClientsAreRedirected(Way way) {
    Answer leaving = app.connect(source).send("BLPOP", KEY, 0);
    Answer staying = app.connect(source).send("BLPOP", OTHER_KEY, 0);
    sim.runFor(10);

    leave(way);
    assertThat(leaving.text()).isEqualTo(movedTo(target));
    assertThat(staying.isDone()).isFalse();
    source.run("RPUSH", OTHER_KEY, "job");
    assertThat(staying.text()).isEqualTo("[" + OTHER_KEY + ", job]");
  }

  @Test
  void aClientThatIsPausedWhenItsSlotLeavesIsRedirectedAfterwards() {
    Answer blocked = app.connect(source).send("BLPOP", KEY, 0);
    sim.runFor(10);
    source.run("CLIENT PAUSE 600000 WRITE");

    leave(Way.MOVED);
    source.run("CLIENT UNPAUSE");
    assertThat(blocked.text()).isEqualTo(movedTo(target));
  }

  @ParameterizedTest
  @EnumSource
  void shardSubscribersAreUnsubscribedOnEveryNodeOfTheShard(Way way) {
    List<List<String>> heard = List.of(subscriber(source), subscriber(sourceReplica));

    leave(way);
    assertThat(heard).containsOnly(List.of("[sunsubscribe, " + MOVING + ", 1]"));
    assertThat(source.call("PUBSUB SHARDCHANNELS")).isEqualTo("[" + STAYING + "]");
    assertThat(sourceReplica.call("SSUBSCRIBE", MOVING)).isEqualTo(movedTo(target));
  }

  @ParameterizedTest
  @EnumSource
  void watchFailsExecEvenForAKeyThatDidNotExist(Way way) {
    SimClient leaving = watcher(source, KEY);
    SimClient onReplica = watcher(sourceReplica, KEY);
    SimClient staying = watcher(source, OTHER_KEY);

    leave(way);
    assertThat(leaving.call("EXEC")).isEqualTo(Answer.NIL);
    assertThat(onReplica.call("EXEC")).isEqualTo(Answer.NIL);
    assertThat(staying.call("EXEC")).isEqualTo("[PONG]");
  }

  @Test
  void aTransactionQueuedBeforeTheMoveIsRedirectedWhole() {
    SimClient client = app.connect(source);
    client.call("MULTI");
    client.call("INCR", KEY);

    leave(Way.MOVED);
    assertThat(client.call("EXEC")).isEqualTo(movedTo(target));
    assertThat(target.call("EXISTS", KEY)).isEqualTo("0");
  }

  @ParameterizedTest
  @EnumSource
  void cachesDropTheSlotsKeysOnly(Way way) {
    source.run("SET", KEY, 1);
    sim.runFor(10);
    List<List<String>> heard = List.of(cache(source, "ON"), cache(sourceReplica, "ON"));
    List<String> broadcast = cache(source, "ON BCAST");

    leave(way);
    assertThat(heard).containsOnly(List.of("[invalidate, [" + KEY + "]]"));
    assertThat(broadcast).containsOnly("[invalidate, (nil)]");
  }

  @Test
  void aMoveCausesNoKeyspaceEventOnAnyNode() {
    fill(source, MOVING, 10, 10);
    sim.runFor(10);
    List<List<String>> heard = cluster.nodes().stream().map(this::eventListener).toList();

    leave(Way.MOVED);
    assertThat(heard).containsOnly(List.of());
    target.run("DEL", MOVING + 1);
    sim.runFor(10);
    assertThat(heard.stream().filter(events -> !events.isEmpty())).hasSize(2);
  }

  @Test
  void aCancelledMoveDisturbsNobody() {
    Answer blocked = app.connect(source).send("BLPOP", KEY, 0);
    SimClient watcher = watcher(source, KEY);
    List<List<String>> heard = List.of(subscriber(source), cache(source, "ON"));

    startSlowMove();
    source.run("CLUSTER CANCELSLOTMIGRATIONS");
    assertThat(awaitEnd().state()).isEqualTo("cancelled");
    assertThat(blocked.isDone()).isFalse();
    assertThat(heard).containsOnly(List.of());
    assertThat(watcher.call("EXEC")).isEqualTo("[PONG]");
  }

  @Test
  void aReplicaThatChangesShardLetsGoOfEverything() {
    SimClient watcher = watcher(sourceReplica, KEY);
    List<String> messages = subscriber(sourceReplica);
    List<String> invalidations = cache(sourceReplica, "ON");

    sourceReplica.run("CLUSTER REPLICATE", cluster.id(target));
    sim.runUntil("it has let go", () -> messages.size() == 2 && !invalidations.isEmpty());
    assertThat(messages).allMatch(message -> message.startsWith("[sunsubscribe"));
    assertThat(watcher.call("EXEC")).isEqualTo(Answer.NIL);
  }

  @Test
  void aPrimaryThatHandsOverToItsReplicaKeepsOnlyItsSubscribers() {
    Answer blocked = app.connect(source).send("BLPOP", KEY, 0);
    SimClient watcher = watcher(source, KEY);
    List<String> messages = subscriber(source);
    List<String> invalidations = cache(source, "ON");

    sourceReplica.run("CLUSTER FAILOVER");
    assertThat(blocked.text()).isEqualTo(movedTo(sourceReplica));
    sim.runFor(200);
    assertThat(watcher.call("EXEC")).isEqualTo(Answer.NIL);
    assertThat(invalidations).contains("[invalidate, [" + KEY + "]]");
    sourceReplica.run("SPUBLISH", MOVING, "still here");
    sim.runFor(10);
    assertThat(messages).containsExactly("[smessage, " + MOVING + ", still here]");
  }

  @Test
  void aPromotedReplicaKeepsItsSubscribers() {
    List<String> messages = subscriber(sourceReplica);

    source.crash();
    sourceReplica.run("CLUSTER FAILOVER TAKEOVER");
    sim.pollUntil("the replica is promoted", () -> sourceReplica.info("role").equals("master"));
    sim.runFor(200);
    sourceReplica.run("SPUBLISH", MOVING, "still here");
    sim.runFor(10);
    assertThat(messages).containsExactly("[smessage, " + MOVING + ", still here]");
  }

  private void leave(Way way) {
    if (way == Way.MOVED) {
      startMove();
    } else {
      target.run("CLUSTER SETSLOT", SLOT, "IMPORTING", cluster.id(source));
      target.run("CLUSTER SETSLOT", SLOT, "NODE", cluster.id(target));
    }
    sim.pollUntil("the target owns the slot", () -> owner().equals(target));
    awaitCalm();
    sim.runFor(100);
  }

  private List<String> subscriber(SimNode node) {
    SimClient client = app.connect(node);
    client.send("SSUBSCRIBE", MOVING).success();
    client.send("SSUBSCRIBE", STAYING).success();
    return client.listen();
  }

  private SimClient watcher(SimNode node, String key) {
    SimClient client = app.connect(node);
    List.of("READONLY", "WATCH " + key, "MULTI", "PING")
        .forEach(line -> client.send(line).success());
    return client;
  }

  private List<String> cache(SimNode node, String options) {
    SimClient client = app.connect(node);
    List.of("HELLO 3", "READONLY", "CLIENT TRACKING " + options, "GET " + KEY, "GET " + OTHER_KEY)
        .forEach(line -> client.send(line).success());
    return client.listen();
  }

  private List<String> eventListener(SimNode node) {
    node.run("CONFIG SET notify-keyspace-events EAn");
    SimClient client = app.connect(node);
    client.call("PSUBSCRIBE *");
    return client.listen();
  }
}
