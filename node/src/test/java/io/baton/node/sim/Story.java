package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.cluster.model.SafetyRule;
import io.baton.node.sim.SimCluster.Shard;
import io.baton.simulator.Answer;
import io.baton.simulator.ClientMachine;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * A cluster in which a script plays faults around one counter, and which then tells how many
 * acknowledged increments are gone. Source and target each have a replica that may be elected, and
 * three shards with one slot each keep up the majority.
 */
final class Story implements AutoCloseable {
  static final int NODE_TIMEOUT_MILLIS = 2000;
  static final int MANUAL_TIMEOUT_MILLIS = 300;
  static final String[] SETTINGS = {
    "cluster-node-timeout " + NODE_TIMEOUT_MILLIS,
    "cluster-manual-failover-timeout " + MANUAL_TIMEOUT_MILLIS,
    "cluster-allow-replica-migration no",
    "cluster-require-full-coverage no",
    "repl-diskless-sync-delay 0",
    "save ''"
  };

  final Simulation sim;
  final SimCluster cluster;
  final SimNode source;
  final SimNode sourceReplica;
  final SimNode target;
  final SimNode targetReplica;
  final List<SimNode> bystanders;
  private final ClientMachine app;
  private int acknowledged;

  Story(Set<SafetyRule> waived) {
    sim = new Simulation(Long.getLong("baton.seed", 1), waived);
    app = sim.clientMachine("app");
    List<Shard> shards =
        List.of(
            Shard.of(sim, "source", 1, SETTINGS),
            Shard.of(sim, "x", 0, SETTINGS),
            Shard.of(sim, "y", 0, SETTINGS),
            Shard.of(sim, "z", 0, SETTINGS),
            Shard.of(sim, "target", 1, SETTINGS));
    cluster = new SimCluster(sim, shards, 0, 8192, 8193, 8194, 8195);
    source = shards.getFirst().primary();
    sourceReplica = shards.getFirst().replicas().getFirst();
    target = shards.getLast().primary();
    targetReplica = shards.getLast().replicas().getFirst();
    bystanders = cluster.primaries().subList(1, 4);
    increment(source);
    // By then the replicas have that, and are in sync.
    sim.runFor(200);
  }

  /** Sends one increment without following a redirect. It counts whenever it is acknowledged. */
  Answer sendIncrement(SimNode node) {
    Answer answer = app.connect(node).send("INCR", MoveScenario.KEY);
    answer.whenDone(() -> acknowledged += isNumber(answer.text()) ? 1 : 0);
    return answer;
  }

  /** Sends a command without waiting for its reply. */
  void send(SimNode node, String command) {
    app.connect(node).send(command);
  }

  /** An increment that must be acknowledged. */
  void increment(SimNode node) {
    sendIncrement(node).success();
  }

  void startMove() {
    assertThat(cluster.migrate(source, MoveScenario.SLOT, target)).isEqualTo("OK");
  }

  /** Runs something for each of the other nodes. */
  void forOthersThan(SimNode node, Consumer<SimNode> action) {
    cluster.nodes().stream().filter(other -> !other.equals(node)).forEach(action);
  }

  void awaitPromotion(SimNode replica) {
    sim.pollUntil(replica + " leads", () -> replica.info("role").equals("master"));
  }

  /** Ends all faults, waits for calm, and reads the counter. If nobody serves it, all is lost. */
  long lostIncrements() {
    sim.heal();
    cluster.nodes().forEach(node -> node.disk().setDelay(0));
    cluster.nodes().stream().filter(node -> !node.isUp()).forEach(SimNode::start);
    sim.runFor(5 * NODE_TIMEOUT_MILLIS);
    SimNode owner =
        cluster.ownersSeenBy(bystanders.getFirst()).entrySet().stream()
            .filter(entry -> entry.getValue().intersects(MoveScenario.SLOT))
            .findFirst()
            .orElseThrow()
            .getKey();
    String counter = owner.call("GET", MoveScenario.KEY);
    return acknowledged - (isNumber(counter) ? Long.parseLong(counter) : 0);
  }

  private static boolean isNumber(String reply) {
    return reply.matches("\\d+");
  }

  @Override
  public void close() {
    sim.close();
  }
}
