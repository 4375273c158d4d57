package io.baton.proxy.sim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.node.sim.SimCluster;
import io.baton.node.sim.SimCluster.Shard;
import io.baton.node.sim.SimNode;
import io.baton.node.sim.Simulation;
import io.baton.protocol.KeySlot;
import io.baton.protocol.SlotSet;
import io.baton.protocol.peer.InfoFields;
import io.baton.simulator.ClientMachine;
import io.baton.simulator.Machine;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** One random run. Half of all have only planned changes, which no client may notice. */
final class ProxyRun {
  private final Simulation sim;
  private final RandomGenerator random;
  private final ClientMachine app;
  private final SimCluster cluster;
  private final List<SimNode> nodes;
  private final List<SimFront> proxies;
  private final SimFront gateway;
  private final boolean withFaults;
  private final boolean synchronous;
  private boolean struck;
  private boolean primaryFailed;
  private boolean nodesWereApart;

  ProxyRun(Simulation sim, boolean clustered) {
    this.sim = sim;
    this.random = sim.random();
    this.app = sim.clientMachine("app");
    this.cluster =
        clustered
            ? new SimCluster(
                sim,
                Stream.of("x", "y", "z")
                    .map(name -> Shard.of(sim, name, 1, ProxyScenario.SETTINGS))
                    .toList())
            : null;
    this.nodes = clustered ? cluster.nodes() : startPair();
    this.proxies =
        Stream.of("proxy1", "proxy2")
            .map(name -> SimFront.proxy(name, sim, List.of(any(nodes), any(nodes))))
            .toList();
    this.gateway =
        clustered
            ? SimFront.gateway(sim, proxies, true)
            : SimFront.gateway(sim, nodes, false, null);
    this.withFaults = random.nextBoolean();
    this.synchronous = clustered && random.nextInt(3) == 0;
    sim.runFor(200);
    if (synchronous) {
      cluster.primaries().forEach(primary -> primary.run("CONFIG SET replication-mode sync"));
    }
    sim.runFor(200);
  }

  void play() {
    var workload = new Workload(sim, app);
    var audience = new Audience(sim, app, proxies.getFirst(), proxies.getLast());
    for (int i = 0; i < 2; i++) {
      proxies.forEach(proxy -> workload.addClient(proxy));
      workload.addClient(gateway);
    }
    sim.runFor(100);
    for (int step = random.nextInt(1, 5); step > 0; step--) {
      change();
      sim.runFor(random.nextInt(1, 30));
      if (withFaults) {
        strike();
      }
      awaitCalm();
      sim.runFor(random.nextInt(1, 300));
    }
    workload.finish();
    audience.finish();
    sim.runFor(struck ? SimFront.TIMEOUT_MILLIS + 1000 : 1000);

    workload.check(proxies.getFirst(), primaryFailed && !synchronous);
    audience.check(struck, nodesWereApart);
    if (!struck) {
      assertThat(workload.surprises()).isEmpty();
    }
  }

  private List<SimNode> startPair() {
    SimNode primary = sim.node("x", ProxyScenario.SETTINGS).start();
    SimNode replica =
        sim.node("x1", ProxyScenario.SETTINGS)
            .configure("replicaof " + primary.address() + " " + Machine.PORT)
            .start();
    sim.pollUntil("the pair is in step", () -> replica.isInStepWith(primary));
    return List.of(primary, replica);
  }

  private void change() {
    SimNode node = any(nodes);
    if (cluster == null) {
      nodes.stream().filter(ProxyRun::leads).findFirst().orElseThrow().call("FAILOVER");
      return;
    }
    switch (random.nextInt(5)) {
      case 0 -> cluster.shardOf(node).replicas().getFirst().call("CLUSTER FAILOVER");
      case 1 -> {
        node.terminate();
        sim.runUntil(node + " has stopped", () -> !node.isUp());
        node.start();
        // Until then its shard has one copy, which a fault could take.
        sim.pollUntil(node + " is ready", () -> node.isServing() && isSettled(node));
      }
      default -> {
        SlotSet slot = SlotSet.of(KeySlot.of(any(Workload.PLACES).tag().getBytes(UTF_8)));
        cluster.ownersSeenBy(node).entrySet().stream()
            .filter(owner -> owner.getValue().intersects(slot))
            .forEach(owner -> cluster.migrate(owner.getKey(), slot, any(cluster.primaries())));
      }
    }
  }

  /** Only one node fails in a run, so what WAIT has confirmed must last. */
  private void strike() {
    struck = true;
    SimNode node = any(nodes);
    SimFront front = random.nextInt(4) == 0 ? gateway : any(proxies);
    int kind = random.nextInt(cluster == null || primaryFailed ? 4 : 7);
    node.note("is struck by fault " + kind);
    switch (kind) {
      case 0 -> front.cutFrom(node);
      case 1 -> front.cutFrom(random.nextBoolean() ? app : gateway);
      case 2 -> lasting(2500, () -> front.partitionFrom(node), sim::heal);
      case 3 -> lasting(200, node::pause, node::resume);
      case 4 -> lasting(4000, node::crash, node::launch);
      case 5 -> lasting(4000, node::losePower, node::launch);
      default -> lasting(4000, () -> nodes.forEach(node::partitionFrom), sim::heal);
    }
    primaryFailed |= kind >= 4;
    nodesWereApart |= kind >= 4;
  }

  private void lasting(int mostMillis, Runnable begin, Runnable end) {
    begin.run();
    sim.runFor(random.nextInt(1, mostMillis));
    end.run();
  }

  private void awaitCalm() {
    sim.pollUntil(
        "the nodes are calm",
        () ->
            nodes.stream().allMatch(SimNode::isServing)
                && nodes.stream().allMatch(ProxyRun::isSettled)
                && (cluster == null || (!cluster.hasOpenJob() && cluster.agreesOnOwners())));
  }

  private static boolean isSettled(SimNode node) {
    InfoFields info = InfoFields.parse(node.call("INFO server replication"));
    return info.number("ready") == 1
        && info.text("master_failover_state").equals("no-failover")
        && (info.isFollowing() || info.number("connected_slaves") == 1);
  }

  private static boolean leads(SimNode node) {
    return node.info("role").equals("master");
  }

  private <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
