package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DefragmentationTest extends Scenario {
  private static final int KEYS = 40;

  private final SimNode node = sim.node("node", "save ''", "activedefrag no").start();

  /** Keys that grow side by side share their slabs, so deleting most leaves every slab sparse. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          'HSET', key, i, text             | HGETALL %s
          'SADD', key, text                | SMEMBERS %s
          'ZADD', key, i % 50, text        | ZRANGE %s 0 -1 WITHSCORES
          'RPUSH', key, text               | LRANGE %s 0 -1
          'XADD', key, i .. '-1', 'f', text | XRANGE %s - +
          'APPEND', key, text              | GET %s
          """,
      quoteCharacter = '"')
  void largeValuesMoveOutOfSparseSlabs(String add, String read) {
    String grow =
        "for i = 1, 3000 do for k = 1, %d do local key, text = 'key' .. k, i .. ('x'):rep(100)"
            + " redis.call(%s) end end";
    node.run("EVAL", grow.formatted(KEYS, add), 0);
    IntStream.rangeClosed(1, KEYS).filter(k -> k % 5 > 0).forEach(k -> node.run("DEL key" + k));
    List<String> before = survivors(read);
    sim.runFor(2000);
    long fragmented = fragmentedBytes();
    assertThat(fragmented).isGreaterThan(4 << 20);

    node.run("CONFIG SET activedefrag yes active-defrag-ignore-bytes 1mb");
    sim.pollUntil("the slabs are full", () -> fragmentedBytes() < fragmented / 4);

    assertThat(survivors(read)).isEqualTo(before);
    node.run("EVAL", grow.formatted(KEYS, add).replace("1, 3000", "3001, 3100"), 0);
    node.run("FLUSHALL");
    sim.pollUntil("all is freed", () -> node.info("allocator_allocated").equals("0"));
  }

  private List<String> survivors(String read) {
    return IntStream.rangeClosed(1, KEYS / 5)
        .mapToObj(k -> node.call(read.formatted("key" + 5 * k)))
        .toList();
  }

  private long fragmentedBytes() {
    return Long.parseLong(node.info("allocator_frag_bytes"));
  }
}
