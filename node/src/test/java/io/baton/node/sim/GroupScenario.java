package io.baton.node.sim;

import io.baton.runtime.Endpoint;
import io.baton.simulator.SimClient;
import java.util.List;
import java.util.function.Predicate;

/** A standalone primary with two replicas. */
abstract class GroupScenario extends Scenario {
  private static final String[] SETTINGS = {
    "repl-diskless-sync-delay 0", "save ''", "shutdown-on-sigterm failover"
  };

  final SimNode primary = sim.node("primary", SETTINGS).start();
  final SimNode replica = newReplica("replica");
  final SimNode sibling = newReplica("sibling");
  final List<SimNode> nodes = List.of(primary, replica, sibling);

  GroupScenario() {
    primary.run("SET counter 0");
    awaitFollowers(primary);
  }

  static String redirectTo(SimNode node) {
    return "-REDIRECT " + node.endpoint();
  }

  /** A client that has said that it follows redirects. */
  SimClient connect(SimNode node) {
    SimClient client = app.connect(node);
    client.call("CLIENT CAPA redirect");
    return client;
  }

  void beginSwitch(SimNode from, SimNode to, String options) {
    from.run("FAILOVER TO " + to.endpoint().host() + " " + to.endpoint().port() + options);
  }

  void switchOver(SimNode from, SimNode to) {
    beginSwitch(from, to, "");
    awaitFollowers(to);
  }

  /** Waits until every other node that is up is fed by this one directly. */
  void awaitFollowers(SimNode leader) {
    sim.pollUntil(
        "all follow " + leader,
        () ->
            nodes.stream()
                .filter(node -> node.isUp() && !node.equals(leader))
                .allMatch(
                    node ->
                        node.isInStepWith(leader)
                            && node.info("master_host").equals(leader.endpoint().host())));
    sim.runFor(10);
  }

  /** Waits until some node takes writes. */
  SimNode awaitLeader() {
    Predicate<SimNode> leads = node -> node.isUp() && node.info("role").equals("master");
    sim.pollUntil("a node leads", () -> nodes.stream().anyMatch(leads));
    return nodes.stream().filter(leads).findFirst().orElseThrow();
  }

  /** Runs until the primary holds writes, and keeps the end of its stream from the target. */
  void stopInTheHold(String options) {
    beginSwitch(primary, replica, options);
    sim.runUntil("the stream is sealed", () -> primary.latestNode().switchovers().isSealed());
    primary.blockTo(replica);
  }

  private SimNode newReplica(String name) {
    Endpoint address = primary.endpoint();
    return sim.node(name, SETTINGS)
        .configure("replicaof " + address.host() + " " + address.port())
        .start();
  }
}
