package io.baton.cluster.sim;

import static io.baton.cluster.sim.BusOnlyNode.NODE_TIMEOUT_MILLIS;

import io.baton.cluster.file.ClusterFileException;
import io.baton.cluster.membership.BusOptions;
import io.baton.cluster.membership.Member;
import io.baton.cluster.model.NodeId;
import io.baton.cluster.model.Profile;
import io.baton.protocol.KeySlot;
import io.baton.simulator.Timeline;
import io.baton.simulator.WaitedInVain;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Simulates the bus of a large cluster of shards with one replica each, and kills one primary. */
public final class BusAtScale {
  private static final long TICK_MILLIS = 100;

  /** A ping leaves at the first tick after the last answer is half the node timeout old. */
  private static final long ROUND_MILLIS = NODE_TIMEOUT_MILLIS / 2 + TICK_MILLIS;

  /** A round at the default node timeout. It has the same packets, and takes longer to simulate. */
  private static final long DEFAULT_ROUND_MILLIS = 15_000 / 2 + TICK_MILLIS;

  private static final long POLL_MILLIS = 2;

  /**
   * @param idleBytesPerSecond of one node, scaled to the default node timeout
   * @param replacedMillis from the kill until every node gives its slots to its replica
   */
  record Figures(long idleBytesPerSecond, long replacedMillis) {}

  private final Timeline timeline = new Timeline(1);
  private final List<NodeId> ids;
  private final List<BusOnlyNode> nodes = new ArrayList<>();
  private final int shards;
  private final boolean compact;

  BusAtScale(int size, boolean compact) throws ClusterFileException {
    this.shards = size / 2;
    this.compact = compact;
    ids =
        Stream.generate(() -> NodeId.random(timeline.random()))
            .limit(2L * shards)
            .sorted()
            .toList();
    List<String> lines = IntStream.range(0, ids.size()).mapToObj(i -> line(i, "")).toList();
    Map<String, BusOnlyNode> byIp = new HashMap<>();
    BusOptions options = new BusOptions("", 0, 0, Profile.NONE, compact);
    for (int i = 0; i < ids.size(); i++) {
      List<String> file = new ArrayList<>(lines);
      file.set(i, line(i, "myself,"));
      file.add("vars currentEpoch " + shards + " lastVoteEpoch 0");
      nodes.add(new BusOnlyNode(ip(i), String.join("\n", file), options, timeline, byIp));
      byIp.put(ip(i), nodes.getLast());
    }
  }

  /** Takes the number of nodes, and {@code classic} or {@code compact}. */
  public static void main(String[] args) throws ClusterFileException {
    if (args.length != 2
        || !args[0].matches("[1-9]\\d{1,3}")
        || !args[1].matches("classic|compact")) {
      System.err.println("usage: BusAtScale NODES classic|compact, with 10 nodes or more");
      System.exit(2);
    }
    Figures figures = new BusAtScale(Integer.parseInt(args[0]), args[1].equals("compact")).run();
    System.out.printf(
        Locale.ROOT,
        "%s nodes, %s: %,d bytes a second a node; a failover takes %,d ms%n",
        args[0],
        args[1],
        figures.idleBytesPerSecond,
        figures.replacedMillis);
  }

  Figures run() {
    for (BusOnlyNode node : nodes) {
      timeline.after(timeline.random().nextLong(TICK_MILLIS * Timeline.MILLISECOND), node::start);
    }
    // Links carry full heartbeats in their first rounds, and the larger the cluster the longer.
    timeline.runFor((compact ? 3 * ROUND_MILLIS : 0) + ROUND_MILLIS / 2);

    // Nobody suspects the victim during the next round, so that round also shows the idle traffic.
    nodes.removeFirst().crash();
    long killedAt = timeline.millis();
    long before = wireBytes();
    timeline.runFor(ROUND_MILLIS);
    long idle = (wireBytes() - before) * 1000 / DEFAULT_ROUND_MILLIS / nodes.size();

    long replacedAt = untilAll(node -> isHeir(node.cluster.topology().owner(0)));
    return new Figures(idle, replacedAt - killedAt);
  }

  private boolean isHeir(@Nullable Member owner) {
    return owner != null && owner.id().equals(ids.get(shards));
  }

  private long untilAll(Predicate<BusOnlyNode> condition) {
    long began = timeline.millis();
    while (!nodes.stream().allMatch(condition)) {
      if (timeline.millis() - began > Timeline.PATIENCE_MILLIS) {
        throw new WaitedInVain("the failover goes on", Timeline.PATIENCE_MILLIS);
      }
      timeline.runFor(POLL_MILLIS);
    }
    return timeline.millis();
  }

  private long wireBytes() {
    return nodes.stream().mapToLong(node -> node.wireBytes).sum();
  }

  /** A line of the cluster file. The primaries come first, and then their replicas. */
  private String line(int index, String myself) {
    int shard = index % shards;
    String start =
        "%s %s:%d@%d,,shard-id=%s %s"
            .formatted(
                ids.get(index),
                ip(index),
                BusOnlyNode.PORT,
                BusOnlyNode.BUS_PORT,
                ids.get(shard),
                myself);
    return index < shards
        ? "%smaster - 0 0 %d connected %d-%d"
            .formatted(start, shard + 1, firstSlot(shard), firstSlot(shard + 1) - 1)
        : "%sslave %s 0 0 %d connected".formatted(start, ids.get(shard), shard + 1);
  }

  private int firstSlot(int shard) {
    return shard * KeySlot.COUNT / shards;
  }

  private static String ip(int index) {
    return "10.0." + index / 250 + "." + (1 + index % 250);
  }
}
