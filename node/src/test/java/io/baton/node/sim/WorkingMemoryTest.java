package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.protocol.resp.Reply;
import io.baton.simulator.SimClient;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Commands whose work outgrows the little heap that each may have. */
class WorkingMemoryTest extends Scenario {
  private static final int SIZE = 10_000;

  private final SimNode node = sim.node("a", "save ''").inContainerOf(1L << 30).start();

  @Test
  void sortsAndSearches() {
    add("RPUSH list", SIZE, i -> Stream.of(i * 7919 % SIZE));
    add("GEOADD places", SIZE, i -> Stream.of(i * 7919 % SIZE / 1000.0, 0, i * 7919 % SIZE));
    add("RPUSH same", SIZE, _ -> Stream.of("x"));
    List<String> ascending = IntStream.range(0, SIZE).mapToObj(Integer::toString).toList();
    String before = node.info("used_memory_dataset");

    assertThat(texts("SORT list")).isEqualTo(ascending);
    assertThat(texts("SORT list ALPHA DESC LIMIT 5000 10"))
        .isEqualTo(
            ascending.stream().sorted(Comparator.reverseOrder()).skip(5000).limit(10).toList());
    assertThat(texts("GEOSEARCH places FROMLONLAT 0 0 BYRADIUS 2000 km DESC"))
        .isEqualTo(ascending.reversed());
    assertThat(node.run("LPOS same x COUNT 0").asList()).map(Reply::asText).isEqualTo(ascending);
    assertThat(node.call("SORT same")).startsWith("-ERR One or more scores");
    assertThat(node.info("used_memory_dataset")).isEqualTo(before);
  }

  @Test
  void filtersAndDraws() {
    int size = 140_000;
    add("SADD all", size, Stream::of);
    add("ZADD ranked", size, i -> Stream.of(i, i));
    add("SADD few", 100, i -> Stream.of(i * 2000));

    assertThat(texts("SINTER all few")).hasSize(70);
    assertThat(texts("SDIFF all few")).hasSize(size - 70).doesNotContain("2000").contains("2001");
    assertThat(node.run("SSCAN all 0 COUNT 1000000 MATCH 13999?").asList().getLast().asList())
        .map(Reply::asText)
        .hasSize(10)
        .allMatch(name -> name.startsWith("13999"));
    for (String draw : List.of("SRANDMEMBER all ", "ZRANDMEMBER ranked ")) {
      for (int count : List.of(5000, 20_000, 200_000)) {
        assertThat(Set.copyOf(texts(draw + count))).hasSize(Math.min(count, size));
      }
    }
  }

  @Test
  void deliveriesAndPopsReachTheReplica() {
    SimNode replica = sim.node("b", "save ''").start();
    replica.run("REPLICAOF", node.endpoint().host(), node.endpoint().port());
    sim.runUntil("the replica is in step", () -> replica.isInStepWith(node));
    node.run("EVAL", "for i = 1, 5000 do redis.call('XADD', 'log', i, 'f', i) end", 0);
    node.run("XGROUP CREATE log group 0");
    node.run("XREADGROUP GROUP group first STREAMS log >");
    node.run("XTRIM log MAXLEN 3000");
    List<Reply> history = node.run("XREADGROUP GROUP group first STREAMS log 0").asList();
    assertThat(history.getFirst().asList().getLast().asList()).hasSize(5000);
    List<Reply> claimed = node.run("XAUTOCLAIM log group second 0 0 COUNT 4500").asList();
    assertThat(claimed.get(1).asList()).hasSize(2500);
    assertThat(claimed.get(2).asList()).hasSize(2000);
    add("SADD long", 20, i -> Stream.of(i + "m".repeat(50_000)));
    assertThat(texts("SPOP long 15")).hasSize(15);

    sim.runUntil("the replica has caught up", () -> replica.isInStepWith(node));
    assertThat(node.run("XPENDING log group - + 10000").asList()).hasSize(3000);
    assertThat(pending(replica)).isEqualTo(pending(node));
    assertThat(replica.call("SORT_RO long ALPHA")).isEqualTo(node.call("SORT_RO long ALPHA"));
  }

  @Test
  void aSubsequenceIsFoundInALongString() {
    node.run("SETRANGE long 100000 abc");
    node.run("SETRANGE long 300000 xyz");
    node.run("SET short -abc-xyz-");
    assertThat(node.call("LCS long short")).isEqualTo("abcxyz");
    assertThat(node.call("LCS short long IDX"))
        .isEqualTo("[matches, [[[5, 7], [300000, 300002]], [[1, 3], [100000, 100002]]], len, 6]");
  }

  @Test
  void whatDoesNotFitIsRefusedAndLeavesNothingBehind() {
    String padding = "m".repeat(2000);
    add("SADD set", 5000, i -> Stream.of(i + padding));
    node.run("CONFIG SET memory-guard-percent 1");
    long before = usedBytes();
    for (String line : List.of("SORT set ALPHA", "SUNION set absent", "ZUNION 1 set")) {
      assertThat(node.call(line)).as(line).startsWith("-OOM");
      assertThat(usedBytes()).as(line).isLessThan(before + 100_000);
    }
    assertThat(texts("SDIFF set absent")).hasSize(5000);
    node.run("CONFIG SET memory-guard-percent 90");
    assertThat(texts("SORT set ALPHA")).hasSize(5000);
  }

  @Test
  void aWriteThatOutgrowsTheProcessChangesNothing() {
    String padding = "m".repeat(2000);
    add("RPUSH list", 1000, i -> Stream.of(i + padding));
    node.run("SET target kept");
    node.run("CONFIG SET memory-guard-percent 14");
    assertThat(node.call("SORT list ALPHA STORE target" + " GET #".repeat(40)))
        .startsWith("-OOM out of memory");
    assertThat(node.call("GET target")).isEqualTo("kept");
  }

  @Test
  void aCommandWithVeryManyInputsIsRefusedInAFullProcess() {
    Object[] keys = IntStream.range(0, 1000).boxed().toArray();
    node.run("CONFIG SET memory-guard-percent 1");
    assertThat(node.call("SUNION", keys)).startsWith("-OOM");
    assertThat(node.call("ZINTER 1000", keys)).startsWith("-OOM");
    assertThat(node.call("SUNION a b")).isEqualTo("[]");
  }

  @Test
  void aLongTransactionRunsInOrderAroundASuspendedScript() {
    SimClient client = app.connect(node);
    client.queue("MULTI");
    for (int i = 0; i < 3000; i++) {
      client.queue("RPUSH list", i + " ".repeat(i % 1000 == 500 ? 200_000 : 200));
      if (i == 1200) {
        client.queue("EVAL", "for i = 1, 5e5 do end", 0);
      }
    }
    assertThat(client.send("EXEC").success().asList()).hasSize(3001);
    assertThat(texts("LRANGE list 0 -1"))
        .map(String::strip)
        .isEqualTo(IntStream.range(0, 3000).mapToObj(Integer::toString).toList());
  }

  @Test
  void aTransactionThatOutgrowsTheProcessIsDroppedAtOnce() {
    SimClient client = app.connect(node);
    node.run("CONFIG SET memory-guard-percent 1");
    client.call("MULTI");
    String name = "n".repeat(1000);
    List<String> answers = Stream.generate(() -> client.call("GET", name)).limit(300).toList();
    assertThat(answers).filteredOn(answer -> answer.startsWith("-OOM")).hasSize(1);
    assertThat(node.call("CLIENT LIST")).doesNotContainPattern("multi-mem=[1-9]");
    assertThat(client.call("EXEC")).startsWith("-EXECABORT");
  }

  @Test
  void aMonitorIsShownALongArgumentWhole() {
    SimClient monitor = app.connect(node);
    monitor.call("MONITOR");
    List<String> lines = monitor.listen();
    node.run("SET key", "a\n".repeat(20_000));
    sim.runUntil("the line has come", () -> !lines.isEmpty());
    assertThat(lines.getFirst()).endsWith("] \"SET\" \"key\" \"" + "a\\n".repeat(20_000) + "\"");
  }

  @Test
  void aScriptsCommandsLeaveNoPileOfGarbage() {
    add("SADD set", SIZE, Stream::of);
    String script =
        "for i = 1, 30 do redis.call('ZUNIONSTORE', 'to', 1, 'set') end return redis.call('INFO',"
            + " 'memory'):match('used_memory_dataset:(%d+)')";
    assertThat(Long.parseLong(node.call("EVAL", script, 0))).isLessThan(4 << 20);
  }

  @Test
  void keysWithVeryLongNamesExpireInSeveralStepsAndAreNotListed() {
    for (int i = 0; i < 40; i++) {
      String name = i + "n".repeat(100_000);
      node.run("SET", name, 1, "PX", 1000);
      node.run("HSETEX", name + "h", "PX", 1000, "FIELDS", 1, "f", 1);
    }
    assertThat(node.call("KEYSTATS").length()).isLessThan(100_000);
    sim.runUntil("all have expired", () -> node.call("DBSIZE").equals("0"));
  }

  /** Each entry's ID, owner and count of deliveries. */
  private static List<String> pending(SimNode node) {
    return node.run("XPENDING log group - + 10000").asList().stream()
        .map(Reply::asList)
        .map(entry -> entry.get(0).asText() + entry.get(1).asText() + entry.get(3).asLong())
        .toList();
  }

  private long usedBytes() {
    return Long.parseLong(node.info("used_memory_dataset"));
  }

  private void add(String command, int count, IntFunction<Stream<?>> arguments) {
    node.run(command, IntStream.range(0, count).boxed().flatMap(arguments::apply).toArray());
  }

  private List<String> texts(String line) {
    return node.run(line).asList().stream().map(Reply::asText).toList();
  }
}
