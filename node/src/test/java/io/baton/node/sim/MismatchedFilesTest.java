package io.baton.node.sim;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.node.host.NodePoint;
import io.baton.node.sim.SimCluster.Shard;
import io.baton.protocol.SlotSet;
import io.baton.simulator.Answer;
import io.baton.simulator.Moment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Nodes that start with files that are missing, outdated or another's. No key may be deleted. */
class MismatchedFilesTest extends Scenario {
  private static final String DATA_FILE = "dump.rdb";
  private static final String CLUSTER_FILE = "nodes.conf";
  private static final String LOG = "appendonlydir/";
  private static final String MANIFEST = LOG + "appendonly.aof.manifest";

  private final SimNode node = sim.node("node");

  @Test
  void aClusterNodeWithoutAClusterFileClaimsTheSlotsOfItsKeys() {
    fill(node.start(), "key", 1000, 1);
    stop(node);

    node.configure("cluster-enabled yes", "cluster-require-full-coverage no").start();

    assertThat(node.call("GET key999")).isEqualTo("v");
    stop(node);
    assertThat(node.start().call("DBSIZE")).isEqualTo("1000");
    assertThat(node.call("GET key0")).isEqualTo("v");
  }

  @Test
  void amongOtherNodesItKeepsSuchKeysWithoutAClaim() {
    SimNode first = twoShards().primaries().getFirst();
    first.run("SET {b}key v");
    first.run("CLUSTER DELSLOTS 3300");
    stop(first);

    assertThat(first.start().call("GET {b}key")).startsWith("-CLUSTERDOWN");
    first.run("CLUSTER ADDSLOTS 3300");
    sim.pollUntil("it serves the key", () -> first.call("GET {b}key").equals("v"));
  }

  @Test
  void anotherNodesDataFileIsKeptAside() {
    List<SimNode> primaries = twoShards().primaries();
    SimNode first = primaries.getFirst();
    fill(primaries.getLast(), "{a}", 100, 1);
    primaries.getLast().run("SAVE");
    first.crash();
    restore(first, files(primaries.getLast(), DATA_FILE::equals));

    assertThat(first.start().call("DBSIZE")).isEqualTo("0");

    stop(first);
    assertThat(keysKeptAside(first)).isEqualTo("100");
  }

  @Test
  void soAreTheKeysOfSlotsThatAnOutdatedClusterFileDoesNotKnowOf() {
    SimCluster cluster = twoShards();
    SimNode target = cluster.primaries().getLast();
    fill(cluster.primaries().getFirst(), "{b}", 100, 1);
    Map<String, byte[]> outdated = files(target, CLUSTER_FILE::equals);
    cluster.migrate(cluster.primaries().getFirst(), SlotSet.of(3300), target);
    sim.pollUntil("the move is over", () -> !cluster.hasOpenJob());
    stop(target);
    restore(target, outdated);

    stop(target.start());

    assertThat(keysKeptAside(target)).isEqualTo("100");
  }

  @Test
  void andThoseOfANodeThatLostItsClusterFileAndMeetsItsClusterAgain() {
    List<SimNode> primaries = twoShards().primaries();
    SimNode first = primaries.getFirst();
    fill(first, "{b}", 100, 1);
    stop(first);
    first.disk().remove(CLUSTER_FILE);
    Moment kept = first.whenLogs("Kept 100 keys");

    first.start().run("CLUSTER MEET", primaries.getLast().address(), 6379);
    primaries.getLast().run("CLUSTER SETSLOT 3300 NODE", primaries.getLast().id());

    kept.await();
    assertThat(keysKeptAside(first)).isEqualTo("100");
  }

  @Test
  void andThoseThatAreInASlotWhenItsImportBegins() {
    SimCluster cluster = twoShards();
    SimNode source = cluster.primaries().getFirst();
    SimNode target = cluster.primaries().getLast();
    target.run("CLUSTER SETSLOT 3300 IMPORTING", source.id());
    target.run("ASKING");
    target.run("SET {b}left-behind v");
    target.run("CLUSTER SETSLOT 3300 STABLE");
    fill(source, "{b}", 10, 1);
    assertThat(target.call("DBSIZE")).isEqualTo("1");

    cluster.migrate(source, SlotSet.of(3300), target);
    sim.pollUntil("the move is over", () -> !cluster.hasOpenJob());

    assertThat(target.call("DBSIZE")).isEqualTo("10");
    assertThat(keysKeptAside(target)).isEqualTo("1");
  }

  @Test
  void theDataFileIsNotReplacedWhileItsKeysCannotBeKeptAside() {
    SimNode first = twoShards().primaries().getFirst();
    node.start().run("SET {a}key v");
    stop(node);
    first.crash();
    restore(first, files(node, DATA_FILE::equals));
    first.start().disk().setFull(true);

    assertThat(first.call("SAVE")).contains("cannot keep the keys");

    first.disk().setFull(false);
    assertThat(first.call("SAVE")).isEqualTo("OK");
    assertThat(keysKeptAside(first)).isEqualTo("1");
  }

  @Test
  void keysThatTheLogDropsAreKeptAsideIfACrashCameFirst() {
    List<SimNode> primaries = twoShards().primaries();
    SimNode first = primaries.getFirst();
    first.configure("appendonly yes").run("CONFIG SET appendonly yes");
    sim.pollUntil("it has a base", () -> first.info("aof_rewrites").equals("1"));
    fill(first, "{b}", 100, 1);
    Moment kept = first.whenLogs("Kept 100 keys");
    primaries.getLast().run("CLUSTER SETSLOT 3300 IMPORTING", first.id());
    primaries.getLast().run("CLUSTER SETSLOT 3300 NODE", primaries.getLast().id());
    kept.await();
    first.crash();
    files(first, name -> name.contains(".dropped-")).keySet().forEach(first.disk()::remove);

    stop(first.start());
    assertThat(keysKeptAside(first)).isEqualTo("100");
  }

  @Test
  void aNodeThatPersistsNothingKeepsNothingAside() {
    SimNode first = twoShards().primaries().getFirst();
    node.start().run("SET {a}key v");
    stop(node);
    first.crash();
    restore(first, files(node, DATA_FILE::equals));

    stop(first.configure("save ''").start());
    assertThat(first.disk().names()).containsExactlyInAnyOrder(CLUSTER_FILE, DATA_FILE);
  }

  @Test
  void anOldLogBesideANewerDataFileIsRefused() {
    node.configure("appendonly yes").start().run("SET old v");
    stop(node);
    fill(node.configure("appendonly no").start(), "key", 100, 1);
    stop(node);

    assertThat(refusal(node.configure("appendonly yes")))
        .contains("dump.rdb (101 keys", "is newer than", MANIFEST + " (1 keys");

    files(node, name -> name.startsWith(LOG)).keySet().forEach(node.disk()::remove);
    assertThat(node.start().call("DBSIZE")).isEqualTo("101");
  }

  @Test
  void soIsOneThatWasCopiedBackAndDiffersInAValueAlone() {
    node.configure("appendonly yes").start().run("HSET h f old");
    Map<String, byte[]> backup = files(node, name -> name.startsWith(LOG));
    sim.runFor(5);
    node.run("HSET h f new");
    stop(node);
    restore(node, backup);

    assertThat(refusal(node)).contains("is newer than");
  }

  @Test
  void aNewerDataFileWithTheSameDataIsNoObstacle() {
    node.configure("appendonly yes").start();
    List.of("SET s v", "RPUSH l a b", "SADD u a b", "ZADD z 1 a", "XADD x * f v", "PFADD p a")
        .forEach(node::run);
    stop(node);
    node.configure("appendonly no").start().run("PFCOUNT p");
    stop(node);
    Moment compared = node.at(NodePoint.COMPARING_FILES);

    node.configure("appendonly yes").start().run("SET later v");

    compared.await();
    node.crash();
    assertThat(node.start().call("DBSIZE")).isEqualTo("7");
  }

  @Test
  void itsDeadlinesAreTheOnesThatLast() {
    node.configure("appendonly yes").start().run("SET k v EX 100");
    stop(node);
    node.configure("appendonly no").start().run("EXPIRE k 9000");
    stop(node);
    Moment rewritten = node.at(NodePoint.AOF_REWRITTEN);
    node.configure("appendonly yes").start();
    rewritten.await();
    node.crash();
    assertThat(node.start().call("TTL k")).asInt().isGreaterThan(8000);
  }

  @Test
  void noPowerCutLeavesTheDataFileAheadOfTheLog() {
    node.configure("appendonly yes", "appendfsync no");
    for (int life = 1; life <= 30; life++) {
      node.start().run("INCR n");
      sim.runFor(2);
      node.run("INCR n");
      node.run("BGSAVE");
      sim.runFor(life % 10);
      node.losePower();
    }
    assertThat(node.disk().names()).contains(DATA_FILE);
    assertThat(node.start().call("GET n")).asInt().isGreaterThan(30);
  }

  @Test
  void partsWithoutAManifestAreRefused() {
    node.configure("appendonly yes", "save ''").start().run("SET k v");
    stop(node);
    node.disk().remove(MANIFEST);

    assertThat(refusal(node)).contains(MANIFEST + " is missing", "appendonly.aof.1.base.rdb");
  }

  @Test
  void aRewriteLeavesAPartAloneThatTheManifestDoesNotList() {
    String stranger = LOG + "appendonly.aof.2.incr.aof";
    node.configure("appendonly yes").start().run("SET k v");
    node.disk().write(stranger, new byte[] {1});

    node.run("BGREWRITEAOF");
    node.at(NodePoint.AOF_REWRITTEN).await();

    stop(node);
    assertThat(node.start().call("GET k")).isEqualTo("v");
    assertThat(node.disk().read(stranger).orElseThrow()).containsExactly(1);
  }

  static LongStream seeds() {
    return LongStream.range(0, 40);
  }

  /** Each file is the latest, an earlier one, or missing. One key is added between the two. */
  @ParameterizedTest
  @MethodSource("seeds")
  void anyMixOfFilesIsServedAtItsNewestOrRefusedUntouched(long seed) {
    var random = new SplittableRandom(seed);
    node.configure("cluster-enabled yes", "cluster-require-full-coverage no", "appendonly yes");
    node.start().run("CLUSTER ADDSLOTS 3300");
    node.run("SET {b}old v");
    stop(node);
    Map<String, byte[]> earlier = files(node, _ -> true);
    node.start().run("CLUSTER ADDSLOTS 15495");
    node.run("SET {a}new v");
    node.run("BGREWRITEAOF");
    node.at(NodePoint.AOF_REWRITTEN).await();
    stop(node);

    int newest = 0;
    for (String kind : List.of(CLUSTER_FILE, DATA_FILE, LOG)) {
      int age = random.nextInt(3);
      if (age < 2) {
        files(node, name -> name.startsWith(kind)).keySet().forEach(node.disk()::remove);
      }
      if (age == 1) {
        earlier.keySet().stream()
            .filter(name -> name.startsWith(kind))
            .forEach(name -> node.disk().write(name, earlier.get(name)));
      }
      newest = kind.equals(CLUSTER_FILE) ? newest : Math.max(newest, age);
    }
    Map<String, byte[]> before = files(node, _ -> true);

    node.launch();
    sim.runUntil("it has started or given up", () -> node.isServing() || !node.isUp());

    if (node.isUp()) {
      assertThat(node.call("DBSIZE")).asInt().isEqualTo(newest);
      assertThat(node.call("GET {a}new").equals("v")).isEqualTo(newest == 2);
    } else {
      assertThat(newest).isEqualTo(2);
      assertThat(files(node, _ -> true)).containsExactlyInAnyOrderEntriesOf(before);
    }
  }

  private SimCluster twoShards() {
    return new SimCluster(sim, List.of(Shard.of(sim, "a", 0), Shard.of(sim, "b", 0)));
  }

  private void stop(SimNode running) {
    assertThat(running.call("SHUTDOWN")).isEqualTo(Answer.CLOSED);
  }

  private String refusal(SimNode stopped) {
    Map<String, byte[]> before = files(stopped, _ -> true);
    List<String> log = new ArrayList<>();
    stopped.readLog(log::add);
    stopped.launch();
    sim.runUntil("it gives up", () -> !stopped.isUp());
    assertThat(files(stopped, _ -> true)).containsExactlyInAnyOrderEntriesOf(before);
    return log.getLast();
  }

  private String keysKeptAside(SimNode from) {
    Map<String, byte[]> aside = files(from, name -> name.startsWith(DATA_FILE + ".dropped-"));
    assertThat(aside).hasSize(1);
    SimNode reader = sim.node("reader");
    aside.values().forEach(content -> reader.disk().write(DATA_FILE, content));
    return reader.start().call("DBSIZE");
  }

  private static Map<String, byte[]> files(SimNode of, Predicate<String> wanted) {
    return of.disk().names().stream()
        .filter(wanted)
        .collect(toMap(name -> name, name -> of.disk().read(name).orElseThrow()));
  }

  private static void restore(SimNode to, Map<String, byte[]> files) {
    files.forEach(to.disk()::write);
  }
}
