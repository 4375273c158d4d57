package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.Writer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Elements and writes that are longer than any frame or window of a move. */
class MovingLongValuesTest extends MoveScenario {
  private static final int LENGTH = 6 << 20;
  private static final String VALUE = distinctText(LENGTH);

  @ParameterizedTest
  @CsvSource({
    "HSET {b}key f, HGET {b}key f, HINCRBY {b}key n 1",
    "RPUSH {b}key, LINDEX {b}key 0, RPUSH {b}key x"
  })
  void anElementBeyondTheBufferLimitMovesWhileItsKeyIsWritten(
      String write, String read, String change) {
    sendOverNetwork(source, write, VALUE);
    source.run("CONFIG SET slot-migration-buffer-limit 4mb");
    Writer writer = new Writer(change, 1);
    startMove();
    awaitSuccess();
    writer.finish();
    awaitCalm();

    assertThat(target.call(read).equals(VALUE)).isTrue();
    assertThat(digestOf(targetReplica)).isEqualTo(digestOf(target));
    assertThat(storeOf(target).usedBytes()).isLessThan(LENGTH * 11L / 10);
    assertThat(storeOf(targetReplica).usedBytes()).isLessThan(LENGTH * 11L / 10);
  }

  @Test
  void aLongWriteFollowsItsSlot() {
    startSlowMove();
    sendOverNetwork(source, "SET", KEY, VALUE, "EX", 1000);
    awaitSuccess();

    assertThat(target.call("GET", KEY).equals(VALUE)).isTrue();
    assertThat(digestOf(targetReplica)).isEqualTo(digestOf(target));
    assertThat(storeOf(targetReplica).usedBytes()).isLessThan(LENGTH * 13L / 10);
  }

  @Test
  void aKeyMovesByItselfAsOnePayload() {
    SimNode from = sim.node("from", "save ''").start();
    SimNode to = sim.node("to", "save ''").start();
    sendOverNetwork(from, "SET s", VALUE);
    sendOverNetwork(from, "HSET h a b f", VALUE, "c", "d");
    sendOverNetwork(from, "SADD m", VALUE.substring(0, 100_000));
    from.run("EVAL \"for i = 1, 50000 do redis.call('ZADD', 'z', i, 'member' .. i) end\" 0");
    long digest = digestOf(from);

    from.run("MIGRATE", to.address(), 6379, "", 0, 5000, "KEYS", "s", "h", "m", "z");
    sim.runFor(500);

    assertThat(digestOf(to)).isEqualTo(digest);
    assertThat(storeOf(from).retainedBytes() + storeOf(to).retainedBytes()).isZero();
  }
}
