package io.baton.controller.sim.random;

import io.baton.controller.model.Pace;
import io.baton.controller.model.Request;
import io.baton.controller.sim.SimController;
import io.baton.node.host.NodePoint;
import io.baton.node.sim.SimNode;
import io.baton.node.sim.Simulation;
import io.baton.runtime.FaultPoint;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** A standalone primary and its replicas. */
final class SimGroup implements SimShards {
  private static final int FAILOVER_TIMEOUT_MILLIS = 1000;

  /** The controller needs this much more to notice that the timeout has passed. */
  private static final int SURVEY_MILLIS = 500;

  private final Simulation sim;
  private final List<SimNode> nodes = new ArrayList<>();
  private SimController controller;

  SimGroup(Simulation sim, int size, List<String> settings) {
    this.sim = sim;
    for (int i = 0; i < size; i++) {
      SimNode node = sim.node("n" + i, RandomRun.settings());
      node.configure("group-failover-timeout " + FAILOVER_TIMEOUT_MILLIS);
      settings.forEach(node::configure);
      if (i > 0) {
        node.configure("replicaof " + nodes.getFirst().address() + " " + SimNode.PORT);
      }
      nodes.add(node.start());
    }
    awaitCalm();
  }

  void adopt() {
    controller = new SimController(sim, "controller");
    var request = new Request.Adopt(nodes.getFirst().endpoint().toString());
    String plan = controller.ask(coordinator -> coordinator.plan(request)).id();
    controller.ask(coordinator -> coordinator.start(plan, Pace.DEFAULT));
    sim.runUntil("the group is adopted", () -> controller.state().openJobs().isEmpty());
  }

  /** Gives the primary once it takes writes and every other node is in step with it. */
  SimNode awaitCalm() {
    sim.pollUntil("one node leads and the others follow it", this::isCalm);
    return primaryOf(nodes.getFirst());
  }

  @Override
  public List<SimNode> nodes() {
    return nodes;
  }

  @Override
  public List<SimNode> shardOf(SimNode node) {
    return nodes;
  }

  @Override
  public SimNode primaryOf(SimNode node) {
    return Collections.max(nodes, Comparator.comparingLong(SimGroup::rank));
  }

  @Override
  public int timeoutMillis() {
    return FAILOVER_TIMEOUT_MILLIS + SURVEY_MILLIS;
  }

  @Override
  public String downCode() {
    return "-MASTERDOWN";
  }

  @Override
  public boolean isStep(FaultPoint point) {
    return Faults.FAILOVER_STEPS.contains(point)
        || point == NodePoint.PRIMARY_LINK_FAILED
        || point == NodePoint.PRIMARY_LINK_UP
        || point == NodePoint.LEASE_LAPSED;
  }

  @Override
  public Optional<SimController> controller() {
    return Optional.ofNullable(controller);
  }

  private boolean isCalm() {
    SimNode primary = primaryOf(nodes.getFirst());
    nodes.stream().filter(SimNode::isServing).forEach(node -> resyncIfRefused(node, primary));
    return nodes.stream().allMatch(SimNode::isServing)
        && primary.info("role").equals("master")
        && primary.info("master_failover_state").equals("no-failover")
        && nodes.stream().allMatch(node -> node.equals(primary) || node.isInStepWith(primary))
        && onlineReplicas() == nodes.size() - 1
        && primary.call("DEL absent").equals("0");
  }

  /** An operator's part, when a plain primary has started without a replica that had more. */
  private static void resyncIfRefused(SimNode node, SimNode primary) {
    if (node.call("INFO replication").contains("lost in a restart")) {
      node.run("REPLICAOF NO ONE");
      node.run("REPLICAOF", primary.address(), SimNode.PORT);
    }
  }

  /** A replica that is no member stays with its primary when that steps down. */
  private long onlineReplicas() {
    return nodes.stream()
        .flatMap(node -> node.latestNode().replication().replicas().stream())
        .filter(replica -> replica.has(0))
        .count();
  }

  private static long rank(SimNode machine) {
    var node = machine.latestNode();
    return node.replication().isReplica() ? -1 : node.group().status().epoch();
  }
}
