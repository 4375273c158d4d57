package io.baton.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.baton.net.FileTrees;
import io.baton.protocol.KeySlot;
import io.baton.protocol.SlotSet;
import io.baton.remote.admin.ClusterFormation;
import io.baton.remote.admin.Convergence;
import io.baton.remote.admin.NodeHandle;
import io.baton.remote.admin.SlotMove;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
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
  private static final ClusterFormation FORMATION = new ClusterFormation(Await.WAITER);

  private final int firstShards;
  private final int replicas;
  private final boolean clustered;
  private final List<String> directives = new ArrayList<>();
  private final List<TestNode> nodes = new ArrayList<>();
  private final List<Shard> shards = new ArrayList<>();
  private @Nullable Path dir;

  /** The test or class after which the nodes are stopped. */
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
        startShard();
      }
      if (clustered) {
        formCluster();
      } else {
        formGroup();
      }
      shards.forEach(Shard::awaitReplicas);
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
    Await.run(
        () -> {
          FORMATION.introduce(handles(running()));
          for (TestNode replica : added.nodes().subList(1, 1 + replicas)) {
            FORMATION.replicate(replica.handle(), added.nodes().getFirst().handle());
          }
        });
    added.awaitReplicas();
    awaitAgreement();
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
      try {
        FileTrees.delete(dir);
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

  /** The formation wants the primaries first, and then one replica of each in turn. */
  private void formCluster() {
    List<TestNode> ordered = new ArrayList<>();
    for (int i = 0; i <= replicas; i++) {
      for (Shard shard : shards) {
        ordered.add(shard.nodes().get(i));
      }
    }
    Await.run(() -> FORMATION.form(handles(ordered), shards.size()));
  }

  private void formGroup() {
    TestNode primary = nodes.getFirst();
    for (TestNode replica : nodes.subList(1, nodes.size())) {
      replica.call("REPLICAOF", primary.host(), "" + primary.port());
    }
  }

  private void awaitAgreement() {
    Await.run(() -> Await.WAITER.until(new Convergence(handles(running()))::agreed));
  }

  private static SlotSet slotsOf(Shard shard) {
    try {
      return shard.primary().handle().topology().myself().slots();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void move(SlotSet slots, TestNode source, TestNode target) {
    Await.run(
        () -> {
          SlotMove.Status end =
              SlotMove.start(source.handle(), target.handle(), slots).awaitEnd(Await.LIMIT);
          if (!end.hasSucceeded()) {
            throw new IllegalStateException("the move failed: " + end.text("message"));
          }
        });
  }

  private static List<NodeHandle> handles(List<TestNode> nodes) {
    return nodes.stream().map(TestNode::handle).toList();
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
