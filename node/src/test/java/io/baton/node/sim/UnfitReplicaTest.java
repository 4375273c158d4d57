package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.node.host.NodePoint;
import io.baton.simulator.Answer;
import io.baton.simulator.SimClient;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Replicas that cannot apply what their primary has. */
class UnfitReplicaTest extends Scenario {
  private final SimNode primary = sim.node("primary", "repl-diskless-sync-delay 0").start();
  private final List<String> log = new ArrayList<>();

  @Test
  void aTransactionThatFailsHalfwayIsTakenBackAndTheLinkIsDownUntilItGoesThrough() {
    List.of("SET n 1", "SET gone v", "HSET h f old").forEach(primary::run);
    SimNode replica = replica("replica-read-only no");
    replica.run("SET list string");

    transact("INCR n", "INCR n", "DEL gone", "HSET h f new", "SET new v", "RPUSH list a", "INCR n");

    for (int i = 0; i < 500; i++) {
      sim.runFor(10);
      assertThat(replica.call("MGET n gone new")).isEqualTo("[1, v, (nil)]");
      assertThat(replica.call("HGET h f")).isEqualTo("old");
      assertThat(replica.info("master_link_status")).isEqualTo("down");
    }
    assertThat(replica.info("master_link_error")).contains("RPUSH", "WRONGTYPE");
    assertThat(log).singleElement().asString().contains("No link", "RPUSH");
    assertThat(primary.info("sync_partial_ok")).asInt().isLessThan(12);

    replica.run("DEL list");
    sim.pollUntil("it is in step", () -> replica.isInStepWith(primary));
    assertThat(replica.call("MGET n gone new")).isEqualTo("[4, (nil), v]");
    assertThat(replica.call("INFO replication")).doesNotContain("master_link_error");
    assertThat(log.getLast()).startsWith("In step");
  }

  @Test
  void itsMessagesAreDeliveredOnceItGoesThrough() {
    SimNode replica = replica("replica-read-only no");
    replica.run("SET list string");
    SimClient subscriber = app.connect(replica);
    subscriber.call("SUBSCRIBE news");
    List<String> heard = subscriber.listen();
    transact("SET k v", "PUBLISH news once", "RPUSH list a", "SET k w");
    sim.runFor(3000);
    assertThat(heard).isEmpty();

    replica.run("DEL list");
    sim.pollUntil("it is in step", () -> replica.isInStepWith(primary));
    assertThat(heard).hasSize(1);
  }

  @Test
  void soIsOneThatSelectsADatabaseWhichTheReplicaLacks() {
    SimNode replica = replica("databases 2");

    transact("SET a v", "SELECT 1", "SET b v", "SELECT 5", "SET c v");

    replica.at(NodePoint.PRIMARY_LINK_FAILED).await();
    assertThat(replica.call("INFO keyspace")).doesNotContain("db");
  }

  @Test
  void whatCannotBeTakenBackIsHiddenUntilAFullSync() {
    primary.run("SET large", "v".repeat(100_000));
    SimNode replica = replica("replica-read-only no");
    replica.run("SET list string");

    transact("APPEND large v", "RPUSH list a");

    replica.at(NodePoint.PRIMARY_LINK_FAILED).await();
    assertThat(replica.call("STRLEN large")).startsWith("-MASTERDOWN");
    assertThat(replica.call("SAVE")).contains("part of a transaction");
    sim.pollUntil("it is in step", () -> replica.isInStepWith(primary));
    assertThat(replica.call("STRLEN large")).isEqualTo("100001");
    assertThat(replica.call("LLEN list")).isEqualTo("1");
  }

  @Test
  void aSnapshotWithFieldDeadlinesGoesOnlyToThoseWhoCanLoadIt() {
    primary.run("HSETEX h EX 100 FIELDS 1 f v");

    assertThat(peer().call("PSYNC ? -1")).contains("NOMASTERLINK", "deadlines");
    assertThat(peer("version", "8.1.0").call("PSYNC ? -1")).contains("NOMASTERLINK");
    assertThat(replica().call("HGET h f")).isEqualTo("v");
  }

  @Test
  void norToOneThatWasWaitingForItWhenTheFirstDeadlineCame() {
    primary.run("CONFIG SET repl-diskless-sync-delay 1");
    Answer answer = peer().send("PSYNC ? -1");
    sim.runFor(100);

    primary.run("HSETEX h EX 100 FIELDS 1 f v");

    assertThat(answer.text()).isEqualTo(Answer.CLOSED);
  }

  @Test
  void aDeadlineThatIsGoneAtOnceStillEndsTheLinkAndRulesOutAPartialResync() {
    replica();
    primary.run("CONFIG SET repl-diskless-sync-delay 5");
    String id = primary.info("master_replid");
    long next = Long.parseLong(primary.info("master_repl_offset")) + 1;
    SimClient redis = peer();
    redis.listen();
    assertThat(redis.call("PSYNC", id, next)).startsWith("CONTINUE");

    transact("HSETEX h EX 100 FIELDS 1 f v", "HPERSIST h FIELDS 1 f");
    sim.runFor(200);

    assertThat(redis.isOpen()).isFalse();
    peer().send("PSYNC", id, next);
    sim.runFor(10);
    assertThat(primary.info("sync_partial_err")).isEqualTo("1");
  }

  private SimClient peer(Object... options) {
    SimClient peer = app.connect(primary);
    assertThat(peer.call("REPLCONF capa eof", options)).isEqualTo("OK");
    return peer;
  }

  private void transact(String... commands) {
    primary.run("MULTI");
    List.of(commands).forEach(primary::run);
    primary.run("EXEC");
  }

  private SimNode replica(String... settings) {
    SimNode replica = sim.node("replica", "save ''", "replicaof " + primary.address() + " 6379");
    replica.configure(settings).start();
    sim.pollUntil("it is in step", () -> replica.isInStepWith(primary));
    replica.readLog(log::add);
    return replica;
  }
}
