package io.baton.node.sim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.node.data.Database;
import io.baton.node.data.Dataset;
import io.baton.simulator.Answer;
import io.baton.simulator.SimClient;
import io.baton.store.FrozenKeyspace;
import io.baton.store.digest.Digest;
import io.baton.store.memory.Faults;
import io.baton.store.shared.RopeSlice;
import io.baton.store.stream.PendingEntries;
import io.baton.store.stream.StreamGroups;
import io.baton.store.stream.StreamValue;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Allocation fails at random points, and a primary, its replica and its log stay equal. */
class OutOfMemoryTest extends Scenario {
  private static final int WRITES = Integer.getInteger("baton.writes", 1000);
  private static final String[] SETTINGS = {
    "save ''",
    "repl-diskless-sync-delay 0",
    "hash-max-listpack-entries 16",
    "set-max-listpack-entries 16",
    "zset-max-listpack-entries 16",
    "list-max-listpack-size 8",
    "stream-node-max-entries 4"
  };

  private final SimNode primary = sim.node("primary", SETTINGS).configure("appendonly yes").start();
  private final SimNode replica =
      sim.node("replica", SETTINGS).configure("replicaof " + primary.address() + " 6379").start();
  private final SimClient client = app.connect(primary);
  private final RandomGenerator random = sim.random();
  private final RandomWrites writes = new RandomWrites(random);
  private final List<FrozenKeyspace> views = new ArrayList<>();
  private final Odds odds = new Odds();
  private int refusals;

  OutOfMemoryTest() {
    sim.pollUntil("the log has a base", () -> primary.info("aof_rewrites").equals("1"));
    awaitEqual();
  }

  @Test
  void aWriteThatMeetsTheLimitChangesNothing() {
    odds.limit = 8;
    inject(primary);
    List<String> effects = new ArrayList<>();
    dataset(primary).propagation().subscribe((_, _, command) -> effects.add(textOf(command)));

    for (int i = 0; i < WRITES; i++) {
      refreezeSometimes();
      List<String> write = writes.next();
      effects.clear();
      String reply = call(write);
      assertThat(reply.indexOf("-OOM"))
          .as("part of the reply to %s", write.getFirst())
          .isLessThan(1);
      if (reply.startsWith("-OOM")) {
        refusals++;
        // Keys and fields expire meanwhile.
        assertThat(effects)
            .as(write.getFirst())
            .allMatch(effect -> effect.matches("(?s).{4,16}(UNLINK|HDEL).*"));
      }
      checkSometimes(i);
    }

    assertThat(refusals).isGreaterThan(WRITES / 20);
    assertThat(primary.info("sync_full")).isEqualTo("1");
    assertThatAllAreEqualAndNothingLeaks();
  }

  @Test
  void whenTheSystemRefusesAPrimaryAtAnyPointItsCopiesFollow() {
    odds.system = 15;
    inject(primary);
    writeAlsoInTransactionsAndScripts();

    assertThat(refusals).isGreaterThan(WRITES / 50);
    assertThatAllAreEqualAndNothingLeaks();
  }

  @Test
  void whenItRefusesAReplicaNoWriteIsAppliedTwiceOrInPart() {
    odds.system = 30;
    inject(replica);
    writeAlsoInTransactionsAndScripts();

    assertThat(Long.parseLong(primary.info("sync_partial_ok"))).isPositive();
    assertThatAllAreEqualAndNothingLeaks();
  }

  @Test
  void aLongTransactionGetsIntoTheLogThoughItsBufferGetsNoPages() {
    odds.system = 40;
    inject(primary);

    primary.run("EVAL \"for i = 1, 500 do redis.pcall('SET', i, string.rep(i, 3000)) end\" 0");

    assertThat(primary.run("DBSIZE").asLong()).isBetween(400L, 499L);
    assertThat(primary.info("aof_rewrites")).isEqualTo("1");
    assertThatAllAreEqualAndNothingLeaks();
  }

  @Test
  void aWriteThatExhaustsTheHeapAfterItsChangeReachesEveryCopy() {
    exhaustTheHeapInAWrite();
    assertThatAllAreEqualAndNothingLeaks();
  }

  @Test
  void aWriteAcknowledgedAfterThatOutlivesACrash() {
    replica.crash();
    primary.disk().setDelay(500);
    exhaustTheHeapInAWrite();
    assertThat(client.call("SET later 1")).isEqualTo("OK");
    primary.crash();
    assertThat(primary.start().call("MGET k later")).isEqualTo("[v, 1]");
  }

  private void exhaustTheHeapInAWrite() {
    dataset(primary)
        .databases()
        .getFirst()
        .keyspace()
        .whenKeyIsAdded(
            key -> {
              if (key.length() == 1) {
                throw new OutOfMemoryError("as if the heap were full");
              }
            });
    assertThat(app.connect(primary).call("SET k v EX 1000")).isEqualTo(Answer.CLOSED);

    assertThat(primary.call("GET k")).isEqualTo("v");
  }

  private void writeAlsoInTransactionsAndScripts() {
    for (int i = 0; i < WRITES; i++) {
      refreezeSometimes();
      List<String> write = writes.next();
      String reply =
          switch (random.nextInt(20)) {
            case 0 -> {
              client.queue("MULTI");
              for (List<String> each : List.of(write, writes.next(), writes.next())) {
                client.queue("", each.toArray());
              }
              yield client.call("EXEC");
            }
            case 1 ->
                primary.call(
                    "EVAL \"redis.call('INCR', 'runs') return redis.pcall(unpack(ARGV))\" 0",
                    write.toArray());
            default -> call(write);
          };
      refusals += reply.contains("-OOM") ? 1 : 0;
      checkSometimes(i);
    }
  }

  private String call(List<String> words) {
    return client.call("", words.toArray());
  }

  /** A later write or a full sync could hide a difference. No sync gets through many failures. */
  private void checkSometimes(int step) {
    if (step % 5 == 0) {
      sim.runFor(5);
      odds.paused = true;
      awaitEqual();
      odds.paused = false;
    }
  }

  /** Under a view, writes copy what they change, and even deleting needs memory. */
  private void refreezeSometimes() {
    if (random.nextInt(10) == 0) {
      closeViews();
      if (random.nextBoolean()) {
        Stream.of(primary, replica)
            .forEach(node -> views.add(dataset(node).databases().getFirst().keyspace().freeze()));
      }
    }
  }

  private void closeViews() {
    views.forEach(FrozenKeyspace::close);
    views.clear();
  }

  private void assertThatAllAreEqualAndNothingLeaks() {
    closeViews();
    odds.paused = true;
    sim.runFor(5000);
    awaitEqual();
    Map<String, Long> contents = contentsOf(primary);
    SimNode fromLog = sim.node("from-log", SETTINGS).configure("appendonly yes");
    primary
        .disk()
        .names()
        .forEach(name -> fromLog.disk().write(name, primary.disk().read(name).orElseThrow()));
    assertThat(contentsOf(fromLog.start())).isEqualTo(contents);

    primary.run("FLUSHALL");
    for (SimNode node : List.of(primary, replica)) {
      node.run("CONFIG SET repl-backlog-size 16kb");
    }
    fill(primary, "short", 10, 10_000);
    primary.run("FLUSHALL");
    sim.runFor(1000);
    assertThat(storeOf(primary).usedBytes() + storeOf(replica).usedBytes()).isZero();
  }

  private void awaitEqual() {
    sim.pollUntil("the replica is in step", () -> replica.isInStepWith(primary));
    assertThat(contentsOf(replica)).isEqualTo(contentsOf(primary));
  }

  /** Each key's digest. That of a HyperLogLog or a stream says little, so more is added. */
  private static Map<String, Long> contentsOf(SimNode node) {
    Map<String, Long> contents = new TreeMap<>();
    for (Database database : dataset(node).databases()) {
      database
          .keyspace()
          .scan(
              0,
              1000,
              entry -> {
                Digest digest = new Digest(0);
                digest.add(database.index(), entry);
                long detail =
                    switch (entry.type()) {
                      case STRING -> Arrays.hashCode(entry.string().toArray());
                      case STREAM -> groupsOf(StreamValue.of(entry)).hashCode();
                      default -> 0;
                    };
                contents.put(
                    database.index() + " " + new String(entry.key().toArray(), UTF_8),
                    digest.value() + detail + entry.deadline());
              });
    }
    return contents;
  }

  private static List<Object> groupsOf(StreamValue stream) {
    List<Object> facts = new ArrayList<>();
    for (long index = 0; index < stream.groups().count(); index++) {
      StreamGroups.Group group = stream.groups().at(index);
      PendingEntries.Run pending = stream.groups().pending(group).all();
      facts.addAll(List.of(group.lastId(), stream.groups().consumers(group).all().size()));
      for (long at = 0; at < pending.size(); at++) {
        facts.addAll(List.of(pending.idAt(at), pending.get(at).deliveries()));
      }
    }
    return facts;
  }

  private static String textOf(RopeSlice command) {
    byte[] head = new byte[Math.min(command.length(), 40)];
    command.copyTo(0, head, 0, head.length);
    return new String(head, UTF_8);
  }

  private void inject(SimNode node) {
    storeOf(node).inject(odds);
    node.latestNode().replication().stream().backlog().inject(odds);
  }

  private static Dataset dataset(SimNode node) {
    return node.latestNode().dataset();
  }

  /** One in so many allocations fails, or none for 0. */
  private final class Odds implements Faults {
    int limit;
    int system;
    boolean paused;

    @Override
    public boolean limitIsReached() {
      return !paused && limit > 0 && random.nextInt(limit) == 0;
    }

    @Override
    public boolean systemRefuses() {
      return !paused && system > 0 && random.nextInt(system) == 0;
    }
  }
}
