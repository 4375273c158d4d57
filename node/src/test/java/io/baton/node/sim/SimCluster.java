package io.baton.node.sim;

import static java.util.Objects.requireNonNull;

import io.baton.cluster.membership.Member;
import io.baton.node.Node;
import io.baton.protocol.KeySlot;
import io.baton.protocol.SlotSet;
import io.baton.protocol.resp.Reply;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A cluster formed by the commands an operator would send. */
public final class SimCluster {
  /** Enough for every cluster file to reach its disk. */
  private static final long SAVE_MILLIS = 40;

  private final Simulation simulation;
  private final List<Shard> shards = new ArrayList<>();
  private final Map<SimNode, List<SimNode>> machinesByMember = new HashMap<>();
  private final Map<SimNode, String> ids = new LinkedHashMap<>();

  /** A primary and its replicas. */
  public record Shard(SimNode primary, List<SimNode> replicas) {
    /** Adds the machines, such as a, a1 and a2, without starting them. */
    public static Shard of(Simulation simulation, String name, int replicas, String... settings) {
      SimNode primary = simulation.node(name, settings);
      List<SimNode> others = new ArrayList<>();
      for (int i = 1; i <= replicas; i++) {
        others.add(simulation.node(name + i, settings));
      }
      return new Shard(primary, others);
    }

    public List<SimNode> nodes() {
      return Stream.concat(Stream.of(primary), replicas.stream()).toList();
    }

    /** Whether every replica has applied all that the primary has written. */
    public boolean isInStep() {
      return replicas.stream().allMatch(replica -> replica.isInStepWith(primary));
    }
  }

  /** Starts the nodes, shares the slots evenly, and waits until all agree and are in step. */
  public SimCluster(Simulation simulation, List<Shard> shards) {
    this(
        simulation,
        shards,
        IntStream.range(0, shards.size()).map(i -> i * KeySlot.COUNT / shards.size()).toArray());
  }

  /** Gives each shard the slots from its first up to the next shard's. */
  public SimCluster(Simulation simulation, List<Shard> shards, int... firstSlots) {
    this.simulation = simulation;
    this.shards.addAll(shards);
    for (Shard shard : shards) {
      shard.nodes().forEach(node -> machinesByMember.put(node, shard.nodes()));
    }
    shards.stream().flatMap(shard -> shard.nodes().stream()).forEach(this::start);
    for (int i = 0; i < shards.size(); i++) {
      int first = firstSlots[i];
      int next = i + 1 < shards.size() ? firstSlots[i + 1] : KeySlot.COUNT;
      shards.get(i).primary.run("CLUSTER ADDSLOTSRANGE", first, next - 1);
      shards.get(i).primary.run("CLUSTER SET-CONFIG-EPOCH", i + 1);
    }
    meet();
    for (Shard shard : shards) {
      shard.replicas.forEach(replica -> replica.run("CLUSTER REPLICATE", id(shard.primary)));
    }
    simulation.pollUntil("the cluster has formed", () -> isInStep() && agreesOnOwners());
    simulation.runFor(SAVE_MILLIS);
  }

  /** The shards as they are now, after any failovers. */
  public List<Shard> shards() {
    return shards.stream().map(shard -> shardOf(shard.primary)).toList();
  }

  /** A node's shard. Its primary, which may be down, is the one with the highest epoch. */
  public Shard shardOf(SimNode member) {
    List<SimNode> machines = machinesOf(member);
    SimNode primary = Collections.max(machines, Comparator.comparingLong(SimCluster::rank));
    return new Shard(primary, machines.stream().filter(node -> !node.equals(primary)).toList());
  }

  /** The nodes that began in one shard with this one, always in the same order. */
  public List<SimNode> machinesOf(SimNode member) {
    return requireNonNull(machinesByMember.get(member));
  }

  public List<SimNode> nodes() {
    return List.copyOf(ids.keySet());
  }

  public List<SimNode> primaries() {
    return shards().stream().map(Shard::primary).toList();
  }

  /** A node's ID, whether or not it is up. */
  public String id(SimNode node) {
    return requireNonNull(ids.get(node));
  }

  /** Sends MIGRATESLOTS, and gives the {@code Answer.text} of its reply. */
  public String migrate(SimNode source, SlotSet slots, SimNode target) {
    List<Object> arguments = new ArrayList<>();
    slots.ranges().forEach(range -> arguments.addAll(List.of(range.first(), range.last())));
    arguments.addAll(List.of("NODE", id(target)));
    return source.call("CLUSTER MIGRATESLOTS SLOTSRANGE", arguments.toArray());
  }

  /** The slots of each primary, as one node's CLUSTER SLOTS has them. */
  public Map<SimNode, SlotSet> ownersSeenBy(SimNode node) {
    Map<SimNode, SlotSet> owners = new LinkedHashMap<>();
    primaries().forEach(primary -> owners.put(primary, SlotSet.EMPTY));
    for (Reply entry : node.run("CLUSTER SLOTS").asList()) {
      List<Reply> fields = entry.asList();
      SlotSet range = SlotSet.range((int) fields.get(0).asLong(), (int) fields.get(1).asLong());
      owners.merge(withId(fields.get(2).asList().get(2).asText()), range, SlotSet::union);
    }
    return owners;
  }

  public SimNode withId(String id) {
    return ids.keySet().stream().filter(node -> id(node).equals(id)).findFirst().orElseThrow();
  }

  /** Whether every slot has an owner, and the same one in every node's view. */
  public boolean agreesOnOwners() {
    Map<SimNode, SlotSet> owners = ownersSeenBy(shards.getFirst().primary);
    return owners.values().stream().mapToInt(SlotSet::size).sum() == KeySlot.COUNT
        && ids.keySet().stream().allMatch(node -> ownersSeenBy(node).equals(owners));
  }

  public boolean isInStep() {
    return shards().stream().allMatch(Shard::isInStep);
  }

  public boolean hasOpenJob() {
    return primaries().stream().flatMap(node -> node.jobs().stream()).anyMatch(Job::isOpen);
  }

  private static long rank(SimNode machine) {
    Node node = machine.latestNode();
    Member myself = node.isClustered() ? node.cluster().topology().myself() : null;
    return myself != null && myself.isPrimary() ? myself.claim().epoch() : -1;
  }

  private void start(SimNode node) {
    ids.put(node, node.configure("cluster-enabled yes").start().id());
  }

  private void meet() {
    List<SimNode> nodes = nodes();
    for (SimNode node : nodes.subList(1, nodes.size())) {
      node.run("CLUSTER MEET", nodes.getFirst().address(), nodes.getFirst().endpoint().port());
    }
    String everyone = "cluster_known_nodes:" + nodes.size() + "\r\n";
    simulation.pollUntil(
        "all nodes have met",
        () -> nodes.stream().allMatch(node -> node.call("CLUSTER INFO").contains(everyone)));
  }
}
