package io.baton.verify.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.cli.local.LocalCluster;
import io.baton.cli.local.NodeProcess;
import io.baton.cli.local.ServerProgram;
import io.baton.net.Ports;
import io.baton.protocol.SlotSet;
import io.baton.remote.admin.SlotMove;
import io.baton.server.Servers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Three shards with a replica each, under checked load, through planned changes and faults. */
public final class FaultRun {
  private static final int SHARDS = 3;
  private static final int NODE_TIMEOUT_MILLIS = 3000;
  private static final long MAX_GROWTH_BYTES = 96L << 20;
  private static final int MAX_MORE_FILES = 40;

  private enum Fault {
    KILL,
    SIGSTOP,
    PARTITION
  }

  /** What a process held when the cluster was first calm after its start. */
  private record Baseline(long bytes, long files) {}

  private final Hosts hosts = new Hosts(2 * SHARDS);
  private final List<NodeProcess> nodes = new ArrayList<>();
  private final List<Tally> clients = new ArrayList<>();
  private final Map<Long, Baseline> baselines = new HashMap<>();
  private final Map<String, Integer> events = new TreeMap<>();
  private final LocalCluster cluster;
  private final SplittableRandom random;
  private final boolean mayLose;

  private FaultRun(long seed, String mode) throws IOException, InterruptedException {
    Path dir = Files.createTempDirectory(Path.of("target"), "fault-run-");
    System.out.println("Seed " + seed + ", logs in " + dir.toAbsolutePath());
    random = new SplittableRandom(seed);
    mayLose = !mode.equals("sync");
    cluster = new LocalCluster(ServerProgram.baton(), dir, List.of());
    String directives =
        "--cluster-enabled yes --protected-mode no --cluster-allow-replica-migration no"
            + " --repl-diskless-sync-delay 0 --appendonly yes --auto-aof-rewrite-min-size 4mb"
            + " --replication-mode "
            + mode
            + " --cluster-node-timeout "
            + NODE_TIMEOUT_MILLIS;
    for (int host = 0; host < 2 * SHARDS; host++) {
      nodes.add(
          NodeProcess.launch(
              Hosts.on(host, ServerProgram.baton()),
              dir.resolve("host" + host),
              Hosts.address(host),
              Ports.of(7000 + host),
              List.of(directives.split(" ", -1))));
    }
  }

  /** Takes the minutes, a seed and the replication mode. */
  public static void main(String[] args) {
    try {
      new FaultRun(Long.parseLong(args[1]), args[2])
          .run(Duration.ofMinutes(Long.parseLong(args[0])));
      System.exit(0);
    } catch (Throwable failure) {
      failure.printStackTrace(System.out);
      System.exit(1);
    }
  }

  private void run(Duration length) throws Exception {
    for (NodeProcess node : nodes) {
      node.awaitReady();
    }
    cluster.form(nodes, SHARDS);
    clients.add(new Tally(StockClient.Library.JEDIS, nodes.getFirst().endpoint()));
    clients.add(new Tally(StockClient.Library.VALKEY_JAVA, nodes.getFirst().endpoint()));
    for (long start = System.nanoTime(); System.nanoTime() - start < length.toNanos(); ) {
      switch (random.nextInt(3)) {
        case 0 -> move();
        case 1 -> switchOver();
        default -> suffer(Fault.values()[random.nextInt(Fault.values().length)]);
      }
      cluster.awaitSettled(nodes);
      clients.forEach(Tally::awaitCleanLap);
      requireLevel();
    }
    clients.forEach(Tally::close);
    System.out.println("Passed: " + events);
    clients.forEach(System.out::println);
    for (NodeProcess node : nodes) {
      System.out.printf(
          "%s: %d MB, %d descriptors%n", node, measure(node).bytes >> 20, measure(node).files);
    }
  }

  private void move() throws Exception {
    SlotMove.Status end = startMove().awaitEnd(Duration.ofMinutes(1));
    assertThat(end.hasSucceeded()).as(end.text("message")).isTrue();
    note("move");
  }

  /** Up to half of a range of the shard with the most slots. */
  private SlotMove startMove() throws IOException {
    List<NodeProcess> primaries = withRole(false);
    primaries.sort(Comparator.comparingInt(node -> slotsOf(node).size()));
    NodeProcess source = primaries.removeLast();
    SlotSet.Range range = pick(slotsOf(source).ranges());
    int last = range.first() + random.nextInt(1 + (range.last() - range.first()) / 2);
    return SlotMove.start(source, pick(primaries), range.first(), last);
  }

  private void switchOver() throws Exception {
    NodeProcess replica = pick(withRole(true));
    replica.require("CLUSTER", "FAILOVER");
    Servers.eventually(() -> assertThat(replica.self().isReplica()).isFalse());
    note("switchover");
  }

  /** Half of the faults come in the middle of a move, and some are too short for an election. */
  private void suffer(Fault fault) throws Exception {
    NodeProcess victim = pick(nodes);
    boolean leads = !victim.self().isReplica();
    boolean inMove = random.nextBoolean();
    List<long[]> marks = clients.stream().map(Tally::mark).toList();
    cluster.awaitSettled(nodes);
    // A move may bring the victim slots of any shard.
    SlotSet atRisk = !leads || !mayLose ? SlotSet.EMPTY : inMove ? SlotSet.ALL : slotsOf(victim);
    for (int i = 0; i < clients.size(); i++) {
      clients.get(i).beginFault(marks.get(i), atRisk);
    }
    if (inMove) {
      startMove();
      Thread.sleep(random.nextInt(50));
    }
    int host = nodes.indexOf(victim);
    switch (fault) {
      case KILL -> victim.kill();
      case SIGSTOP -> Programs.signal("STOP", victim.pid());
      case PARTITION -> hosts.cutOff(host);
    }
    Thread.sleep(random.nextInt(3 * NODE_TIMEOUT_MILLIS));
    switch (fault) {
      case KILL -> victim.restart();
      case SIGSTOP -> Programs.signal("CONT", victim.pid());
      case PARTITION -> hosts.reconnect(host);
    }
    awaitHealed();
    clients.forEach(Tally::endFault);
    note(fault + (leads ? " of a primary" : " of a replica"));
  }

  /** An election that the fault began may still end after the nodes have agreed once. */
  private void awaitHealed() throws Exception {
    cluster.awaitSettled(nodes);
    Thread.sleep(NODE_TIMEOUT_MILLIS);
    for (NodeProcess node : nodes) {
      Servers.eventually(() -> assertThat(SlotMove.jobs(node)).allMatch(SlotMove.Status::hasEnded));
    }
    cluster.awaitSettled(nodes);
  }

  private void requireLevel() throws IOException {
    for (NodeProcess node : nodes) {
      Baseline now = measure(node);
      Baseline first = baselines.computeIfAbsent(node.pid(), _ -> now);
      assertThat(now.bytes).as("the memory of %s", node).isLessThan(first.bytes + MAX_GROWTH_BYTES);
      assertThat(now.files)
          .as("the descriptors of %s", node)
          .isLessThan(first.files + MAX_MORE_FILES);
    }
  }

  private static Baseline measure(NodeProcess node) throws IOException {
    try (Stream<Path> files = Files.list(Path.of("/proc", "" + node.pid(), "fd"))) {
      return new Baseline(
          Long.parseLong(node.info("memory").get("used_memory_rss")), files.count());
    }
  }

  private List<NodeProcess> withRole(boolean replica) throws IOException {
    List<NodeProcess> found = new ArrayList<>();
    for (NodeProcess node : nodes) {
      if (node.self().isReplica() == replica) {
        found.add(node);
      }
    }
    return found;
  }

  private static SlotSet slotsOf(NodeProcess node) {
    try {
      return node.self().slots();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private void note(String event) {
    System.out.println(Instant.now() + " " + event + " " + events.merge(event, 1, Integer::sum));
  }
}
