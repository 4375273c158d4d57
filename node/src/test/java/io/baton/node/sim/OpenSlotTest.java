package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.simulator.Answer;
import io.baton.simulator.SimClient;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A slot that moves key by key, as valkey-cli moves it. */
class OpenSlotTest extends MoveScenario {
  private static final String OTHER_KEY = MOVING + "other";
  private static final String TRY_AGAIN =
      "-TRYAGAIN Multiple keys request during rehashing of slot";

  private final String askTarget = "-ASK " + SLOT + " " + target.endpoint();

  @Test
  void eachKeyIsServedWhereItIs() {
    source.run("MSET", KEY, "moved", OTHER_KEY, "stayed");
    open();
    assertThat(migrate(KEY)).isEqualTo("OK");

    assertThat(source.call("GET", OTHER_KEY)).isEqualTo("stayed");
    assertThat(source.call("GET", KEY)).isEqualTo(askTarget);
    assertThat(source.call("SET", MOVING + "new", "value")).isEqualTo(askTarget);
    assertThat(source.call("MGET", KEY, OTHER_KEY)).isEqualTo(TRY_AGAIN);

    assertThat(target.call("GET", KEY)).isEqualTo(movedTo(source));
    target.run("ASKING");
    assertThat(target.call("GET", KEY)).isEqualTo("moved");
    assertThat(target.call("GET", KEY)).isEqualTo(movedTo(source));
    target.run("ASKING");
    assertThat(target.call("MGET", KEY, OTHER_KEY)).isEqualTo(TRY_AGAIN);

    awaitCalm();
    sourceReplica.run("READONLY");
    assertThat(sourceReplica.call("GET", OTHER_KEY)).isEqualTo("stayed");
    assertThat(sourceReplica.call("GET", KEY)).isEqualTo(askTarget);
  }

  @Test
  void transactionIsRoutedByWhereItsKeysAreWhenItRuns() {
    source.run("MSET", KEY, 1, OTHER_KEY, 1);
    open();
    SimClient one = queue(app.connect(source), KEY);
    SimClient both = queue(app.connect(source), KEY, OTHER_KEY);
    migrate(KEY);

    assertThat(one.call("EXEC")).isEqualTo(askTarget);
    assertThat(both.call("EXEC")).isEqualTo(TRY_AGAIN);
    SimClient asking = app.connect(target);
    asking.call("ASKING");
    assertThat(queue(asking, KEY, KEY).call("EXEC")).isEqualTo("[2, 3]");
    assertThat(asking.call("GET", KEY)).isEqualTo(movedTo(source));
  }

  @Test
  void scriptRunsWhereItsDeclaredKeysAre() {
    String script = "return redis.call('INCR', KEYS[1])";
    source.run("SET", KEY, 1);
    open();
    assertThat(source.call("EVAL", script, 1, KEY)).isEqualTo("2");
    migrate(KEY);
    assertThat(source.call("EVAL", script, 1, KEY)).isEqualTo(askTarget);
    target.run("ASKING");
    assertThat(target.call("EVAL", script, 1, KEY)).isEqualTo("3");
  }

  @Test
  void clientThatBlocksAfterAskingIsServedOnTheTarget() {
    open();
    SimClient waiter = app.connect(target);
    waiter.call("ASKING");
    Answer popped = waiter.send("BLPOP", KEY, 0);
    sim.runFor(10);
    target.run("ASKING");
    target.run("RPUSH", KEY, "element");

    assertThat(popped.text()).contains("element");
    assertThat(waiter.call("LLEN", KEY)).isEqualTo(movedTo(source));
  }

  @Test
  void slotGoesThereAndBackWithEveryWrite() {
    for (List<SimNode> trip : List.of(List.of(source, target), List.of(target, source))) {
      SimNode from = trip.getFirst();
      SimNode to = trip.getLast();
      from.run("INCR", KEY);
      open(from, to);
      assertThat(migrate(from, to, KEY)).isEqualTo("OK");
      giveTo(to, to);
      giveTo(to, from);
      awaitCalm();
      assertThat(owner()).isEqualTo(to);
      awaitNoOpenSlot();
    }
    assertThat(source.call("GET", KEY)).isEqualTo("2");
    assertThat(sourceReplica.call("DBSIZE")).isEqualTo("1");
    assertThat(targetReplica.call("DBSIZE")).isEqualTo("0");
  }

  @Test
  void writersThatFollowRedirectsLoseNothingWhileTheirKeysMove() {
    List<Incrementer> writers =
        IntStream.range(0, 20).mapToObj(i -> new Incrementer(MOVING + i)).toList();
    sim.runFor(20);
    for (List<SimNode> trip : List.of(List.of(source, target), List.of(target, source))) {
      open(trip.getFirst(), trip.getLast());
      writers.forEach(
          writer ->
              assertThat(migrate(trip.getFirst(), trip.getLast(), writer.key)).isEqualTo("OK"));
      giveTo(trip.getLast(), trip.getLast());
      giveTo(trip.getLast(), trip.getFirst());
      sim.runFor(20);
    }
    assertThat(writers).allMatch(writer -> writer.wrongReplies.isEmpty() && writer.count > 0);
    assertThat(writers).anyMatch(writer -> writer.wasAsked);
  }

  @Test
  void sourceClosesTheSlotByItselfOnceTheTargetClaimsIt() {
    open();
    giveTo(target, target);
    awaitNoOpenSlot();
    assertThat(source.call("GET", KEY)).isEqualTo(movedTo(target));
  }

  @Test
  void targetKeepsTheKeysIfTheSourceOutbidsItBeforeHearingOfItsClaim() {
    source.run("SET", KEY, "value");
    open();
    migrate(KEY);
    source.pause();
    giveTo(target, target);
    target.pause();
    source.crash();
    source.start();
    source.run("CLUSTER BUMPEPOCH");
    target.resume();

    sim.pollUntil(
        "the target has the slot", () -> cluster.agreesOnOwners() && owner().equals(target));
    assertThat(target.call("GET", KEY)).isEqualTo("value");
  }

  @Test
  void replicasAndTheClusterFileKnowAnOpenSlot() {
    source.run("SET", KEY, "value");
    open();
    String migrating = "[" + SLOT + "->-" + cluster.id(target) + "]";
    String importing = "[" + SLOT + "-<-" + cluster.id(source) + "]";
    assertThat(source.call("CLUSTER NODES")).containsOnlyOnce(migrating);
    assertThat(sourceReplica.call("CLUSTER NODES")).containsOnlyOnce(migrating);
    assertThat(targetReplica.call("CLUSTER NODES")).containsOnlyOnce(importing);

    targetReplica.run("CLUSTER REPLICATE", cluster.id(source));
    sim.pollUntil("it has synced", () -> targetReplica.isInStepWith(source));
    assertThat(targetReplica.call("CLUSTER NODES")).contains(migrating).doesNotContain(importing);

    migrate(KEY);
    target.run("SAVE");
    target.crash();
    target.start();
    assertThat(target.call("CLUSTER NODES")).containsOnlyOnce(importing);
    sim.pollUntil(
        "it serves",
        () -> target.call("ASKING").equals("OK") && target.call("GET", KEY).equals("value"));
  }

  @Test
  void migrationGoesOnAfterBothShardsHaveFailedOver() {
    source.run("MSET", KEY, "first", OTHER_KEY, "second");
    open();
    migrate(KEY);
    promote(sourceReplica);
    promote(targetReplica);

    assertThat(sourceReplica.call("GET", KEY))
        .isEqualTo("-ASK " + SLOT + " " + targetReplica.endpoint());
    assertThat(migrate(sourceReplica, targetReplica, OTHER_KEY)).isEqualTo("OK");
    giveTo(targetReplica, targetReplica);
    giveTo(targetReplica, sourceReplica);
    awaitNoOpenSlot();
    assertThat(targetReplica.call("MGET", KEY, OTHER_KEY)).isEqualTo("[first, second]");
  }

  @Test
  void targetThatDiesWhileTakingTheSlotLeavesItsKeysToItsReplica() {
    source.run("SET", KEY, "value");
    open();
    migrate(KEY);
    awaitCalm();
    targetReplica.run("CONFIG SET cluster-replica-no-failover no");
    target.blockTo(source);
    giveTo(target, target);
    target.losePower();

    sim.pollUntil("its replica serves", () -> targetReplica.call("GET", KEY).equals("value"));
    sim.pollUntil(
        "the source agrees", () -> source.call("GET", KEY).equals(movedTo(targetReplica)));
  }

  @Test
  void setslotSaysSoWhenAReplicaDoesNotAnswer() {
    sourceReplica.pause();
    assertThat(
            source.call("CLUSTER SETSLOT", SLOT, "MIGRATING", cluster.id(target), "TIMEOUT", 100))
        .startsWith("-NOREPLICAS");
    sourceReplica.resume();
    assertThat(source.call("CLUSTER SETSLOT", SLOT, "STABLE")).isEqualTo("OK");
    assertThat(cluster.nodes()).noneMatch(OpenSlotTest::hasOpenSlot);
  }

  @Test
  void badSetslotChangesNothing() {
    source.run("SET", KEY, "value");
    String to = cluster.id(target);
    assertThat(sourceReplica.call("CLUSTER SETSLOT 1 STABLE")).contains("only with masters");
    assertThat(target.call("CLUSTER SETSLOT 1 MIGRATING", cluster.id(source)))
        .contains("not the owner");
    assertThat(source.call("CLUSTER SETSLOT 16384 STABLE")).contains("out of range slot");
    assertThat(source.call("CLUSTER SETSLOT 1 IMPORTING", to)).contains("already the owner");
    assertThat(source.call("CLUSTER SETSLOT 1 MIGRATING nobody")).contains("don't know about");
    assertThat(source.call("CLUSTER SETSLOT 1 MIGRATING", cluster.id(source))).contains("myself");
    assertThat(source.call("CLUSTER SETSLOT 1 NODE", cluster.id(targetReplica)))
        .contains("not a master");
    assertThat(source.call("CLUSTER SETSLOT 1 MIGRATING", to, "TIMEOUT")).contains("Missing");
    assertThat(source.call("CLUSTER SETSLOT 1 MIGRATING")).contains("Invalid CLUSTER SETSLOT");
    assertThat(source.call("CLUSTER SETSLOT", SLOT, "NODE", to)).contains("still hold keys");
    assertThat(cluster.nodes()).noneMatch(OpenSlotTest::hasOpenSlot);
  }

  @Test
  void slotReplicationRefusesAnOpenSlotOnEitherSide() {
    open();
    assertThat(cluster.migrate(source, SLOT, target))
        .isEqualTo("-ERR Slots are being manually migrated");
    source.run("CLUSTER SETSLOT", SLOT, "STABLE");
    startMove();
    awaitFailure("manually imported");
  }

  @Test
  void openMoveRefusesWhatWouldTakeItsSlotsOrNodesAway() {
    startSlowMove();
    String exporting = "-ERR Slot export in progress.";
    assertThat(source.call("CLUSTER SETSLOT", SLOT, "MIGRATING", cluster.id(target)))
        .isEqualTo(exporting);
    assertThat(source.call("CLUSTER DELSLOTS", SLOT)).isEqualTo(exporting);
    assertThat(migrate(MOVING + 0)).isEqualTo(exporting);
    assertThat(target.call("CLUSTER SETSLOT", SLOT, "IMPORTING", cluster.id(source)))
        .isEqualTo("-ERR Slot import in progress.");
    for (List<SimNode> pair : List.of(List.of(source, target), List.of(target, source))) {
      String other = cluster.id(pair.getLast());
      assertThat(pair.getFirst().call("CLUSTER REPLICATE", other)).contains("slot move is open");
      assertThat(pair.getFirst().call("CLUSTER FORGET", other))
          .contains("slot move with it is open");
      assertThat(pair.getFirst().call("CLUSTER RESET")).contains("slot move is open");
    }
    awaitSuccess();
  }

  private void awaitNoOpenSlot() {
    sim.pollUntil(
        "all have closed it", () -> cluster.nodes().stream().noneMatch(OpenSlotTest::hasOpenSlot));
  }

  private void open() {
    open(source, target);
  }

  private void open(SimNode from, SimNode to) {
    to.run("CLUSTER SETSLOT", SLOT, "IMPORTING", cluster.id(from));
    from.run("CLUSTER SETSLOT", SLOT, "MIGRATING", cluster.id(to));
  }

  private void giveTo(SimNode owner, SimNode told) {
    told.run("CLUSTER SETSLOT", SLOT, "NODE", cluster.id(owner));
  }

  private String migrate(String key) {
    return migrate(source, target, key);
  }

  private static String migrate(SimNode from, SimNode to, String key) {
    return from.call("MIGRATE", to.address(), to.endpoint().port(), key, 0, 1000);
  }

  private static SimClient queue(SimClient client, String... keysToIncrement) {
    client.call("MULTI");
    for (String key : keysToIncrement) {
      assertThat(client.call("INCR", key)).isEqualTo("QUEUED");
    }
    return client;
  }

  private static boolean hasOpenSlot(SimNode node) {
    return node.call("CLUSTER NODES").contains("[");
  }

  /** Raises a counter as fast as replies come, and expects each next number. */
  private final class Incrementer {
    final String key;
    final List<String> wrongReplies = new ArrayList<>();
    int count;
    boolean wasAsked;
    private SimClient owner = app.connect(source);
    private SimClient other = app.connect(target);

    Incrementer(String key) {
      this.key = key;
      send(owner);
    }

    private void send(SimClient client) {
      Answer answer = client.send("INCR", key);
      answer.whenDone(() -> answered(client, answer.text()));
    }

    private void answered(SimClient by, String reply) {
      if (reply.startsWith("-ASK")) {
        wasAsked = true;
        other.queue("ASKING");
        send(other);
        return;
      }
      if (reply.startsWith("-MOVED")) {
        owner = by.equals(owner) ? other : owner;
        other = by;
      } else if (!reply.equals(Integer.toString(++count))) {
        wrongReplies.add(reply);
      }
      send(owner);
    }
  }
}
