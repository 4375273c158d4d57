package io.baton.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.baton.protocol.KeySlot;
import io.baton.protocol.SlotSet;
import io.baton.protocol.resp.Reply;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A node, a standalone group or a cluster for a JUnit test. In an instance field it is new for each
 * test, and in a static one it is shared by the class. Every change returns once it is complete.
 *
 * {@snippet :
 * @RegisterExtension final Baton baton = Baton.cluster(3, 1);
 * }
 */
public final class Baton
    implements BeforeAllCallback,
        BeforeEachCallback,
        AfterEachCallback,
        AfterAllCallback,
        AutoCloseable {
  private static final int MAX_NODES = 100;

  private final int firstShards;
  private final int replicas;
  private final boolean clustered;
  private final List<String> directives = new ArrayList<>();
  private final List<TestNode> nodes = new ArrayList<>();
  private final List<Shard> shards = new ArrayList<>();
  private @Nullable Path dir;

  /** The test or class whose end is the end of the nodes. */
  private @Nullable String owner;

  private Baton(int shards, int replicas, boolean clustered) {
    if (shards < 1 || replicas < 0 || shards * (1L + replicas) > MAX_NODES) {
      throw new IllegalArgumentException("there must be 1 to " + MAX_NODES + " nodes");
    }
    this.firstShards = shards;
    this.replicas = replicas;
    this.clustered = clustered;
    with("cluster-enabled", clustered ? "yes" : "no");
  }

  /** One standalone node. */
  public static Baton node() {
    return group(0);
  }

  /** A standalone primary with replicas. */
  public static Baton group(int replicas) {
    return new Baton(1, replicas, false);
  }

  /** Shards with equal shares of the slots, and so many replicas each. */
  public static Baton cluster(int shards, int replicas) {
    return new Baton(shards, replicas, true);
  }

  /** Gives a directive to the nodes that start from now on. */
  public Baton with(String directive, String... arguments) {
    directives.add("--" + directive);
    Collections.addAll(directives, arguments);
    return this;
  }

  /** Starts the nodes, where no JUnit extension does. They must then be {@link #close}d. */
  public Baton start() {
    if (dir != null) {
      throw new IllegalStateException("the nodes have been started already");
    }
    try {
      dir = Files.createTempDirectory("baton-test-");
      for (int i = 0; i < firstShards; i++) {
        TestNode primary = startShard().nodes().getFirst();
        if (clustered) {
          int last = (i + 1) * KeySlot.COUNT / firstShards - 1;
          primary.call("CLUSTER", "ADDSLOTSRANGE", "" + i * KeySlot.COUNT / firstShards, "" + last);
          primary.call("CLUSTER", "SET-CONFIG-EPOCH", "" + (i + 1));
        }
      }
      join(shards);
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  public List<TestNode> nodes() {
    return List.copyOf(nodes);
  }

  /** In the order in which they were started. */
  public List<Shard> shards() {
    return List.copyOf(shards);
  }

  /** The first shard's primary, which is all that a client needs to know. */
  public TestNode primary() {
    if (shards.isEmpty()) {
      throw new IllegalStateException("no node runs: use @RegisterExtension, or call start()");
    }
    return shards.getFirst().primary();
  }

  public static int slotOf(String key) {
    return KeySlot.of(key.getBytes(UTF_8));
  }

  /** The shard that serves a key. */
  public Shard shardOf(String key) {
    return shards.stream()
        .filter(shard -> !clustered || slotsOf(shard).contains(slotOf(key)))
        .findFirst()
        .orElseThrow();
  }

  /** Adds a shard without slots to the cluster. */
  public Shard addShard() {
    requireCluster();
    Shard added = startShard();
    join(List.of(added));
    return added;
  }

  /** Moves the slots from {@code first} to {@code last}, both included, wherever they are. */
  public void moveSlots(int first, int last, Shard target) {
    requireCluster();
    for (Shard source : shards) {
      SlotSet slots = slotsOf(source).intersection(SlotSet.range(first, last));
      if (!source.equals(target) && !slots.isEmpty()) {
        move(slots, source.primary(), target.primary());
      }
    }
    awaitAgreement();
  }

  /** Frees the nodes' threads, ports, files and memory. */
  @Override
  public void close() {
    nodes.forEach(TestNode::kill);
    nodes.clear();
    shards.clear();
    owner = null;
    if (dir != null) {
      try (Stream<Path> files = Files.walk(dir)) {
        files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      } finally {
        dir = null;
      }
    }
  }

  @Override
  public void beforeAll(ExtensionContext context) {
    beforeEach(context);
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    if (owner == null) {
      start();
      owner = context.getUniqueId();
    }
  }

  @Override
  public void afterEach(ExtensionContext context) {
    if (context.getUniqueId().equals(owner)) {
      close();
    }
  }

  @Override
  public void afterAll(ExtensionContext context) {
    afterEach(context);
  }

  private Shard startShard() {
    for (int i = 0; i <= replicas; i++) {
      try {
        Path own = Files.createDirectory(requireNonNull(dir).resolve("node-" + nodes.size()));
        nodes.add(new TestNode(own, List.copyOf(directives)));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      nodes.getLast().start();
    }
    shards.add(new Shard(nodes.subList(nodes.size() - 1 - replicas, nodes.size()), clustered));
    return shards.getLast();
  }

  private void join(List<Shard> added) {
    if (clustered) {
      introduce(added.stream().flatMap(shard -> shard.nodes().stream()).toList());
    }
    for (Shard shard : added) {
      TestNode primary = shard.nodes().getFirst();
      for (TestNode replica : shard.nodes().subList(1, shard.nodes().size())) {
        if (clustered) {
          replica.call("CLUSTER", "REPLICATE", primary.id());
        } else {
          replica.call("REPLICAOF", primary.host(), "" + primary.port());
        }
      }
    }
    added.forEach(Shard::awaitReplicas);
    if (clustered) {
      awaitAgreement();
    }
  }

  /** Every pair meets, which is quicker than gossip. */
  private void introduce(List<TestNode> newcomers) {
    List<TestNode> running = running();
    for (TestNode newcomer : newcomers) {
      for (TestNode other : running.subList(0, running.indexOf(newcomer))) {
        newcomer.call("CLUSTER", "MEET", other.host(), "" + other.port());
      }
    }
    List<String> ids = running.stream().map(TestNode::id).toList();
    for (TestNode node : running) {
      Patience.until(
          node + " knows all others",
          () -> ids.stream().allMatch(node.call("CLUSTER", "NODES").asText()::contains));
    }
  }

  private void awaitAgreement() {
    Patience.until(
        "all nodes agree on the slots",
        () ->
            running().stream().map(Baton::owners).distinct().count() == 1
                && running().stream()
                    .allMatch(node -> node.call("CLUSTER", "INFO").asText().contains("state:ok")));
  }

  /** Each range of slots with its primary, as a node sees them. */
  private static List<List<Reply>> owners(TestNode node) {
    return node.call("CLUSTER", "SLOTS").asList().stream()
        .map(range -> range.asList().subList(0, 3))
        .toList();
  }

  private static SlotSet slotsOf(Shard shard) {
    TestNode primary = shard.primary();
    return owners(primary).stream()
        .filter(range -> range.get(2).asList().get(1).asLong() == primary.port())
        .map(range -> SlotSet.range((int) range.get(0).asLong(), (int) range.get(1).asLong()))
        .reduce(SlotSet.EMPTY, SlotSet::union);
  }

  private static void move(SlotSet slots, TestNode source, TestNode target) {
    List<String> command = new ArrayList<>(List.of("CLUSTER", "MIGRATESLOTS", "SLOTSRANGE"));
    slots
        .ranges()
        .forEach(range -> Collections.addAll(command, "" + range.first(), "" + range.last()));
    Collections.addAll(command, "NODE", target.id());
    source.call(command.toArray(String[]::new));
    Patience.until(
        "the move from " + source + " ends",
        () -> latestMove(source, "state").matches("success|failed|cancelled"));
    if (!latestMove(source, "state").equals("success")) {
      throw new IllegalStateException("the move failed: " + latestMove(source, "message"));
    }
  }

  private static String latestMove(TestNode node, String field) {
    Reply job = node.call("CLUSTER", "GETSLOTMIGRATIONS").asList().getFirst();
    return requireNonNull(job.asMap().get(field)).asText();
  }

  private List<TestNode> running() {
    return nodes.stream().filter(TestNode::isRunning).toList();
  }

  private void requireCluster() {
    if (!clustered) {
      throw new IllegalStateException("only a cluster has slots and further shards");
    }
  }
}
