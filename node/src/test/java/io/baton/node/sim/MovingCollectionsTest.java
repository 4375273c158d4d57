package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.protocol.resp.Reply;
import io.baton.simulator.SimClient;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Collections that take many pieces, and change while those are on their way. */
class MovingCollectionsTest extends MoveScenario {
  private static final int ELEMENTS = 20_000;

  @ParameterizedTest
  @CsvSource({"HSET, HDEL, HGETALL", "SADD, SREM, SMEMBERS"})
  void aHashOrSetArrivesWithEveryChange(String add, String remove, String read) {
    startMoveOf(add);
    List<String> expected = List.of();
    for (int i = 0; job().state().equals("copying"); i++) {
      source.run(remove, KEY, element(sim.random().nextInt(ELEMENTS)));
      source.run(add, KEY, element(sim.random().nextInt(2 * ELEMENTS)), "changed" + i);
      expected = sorted(source.run(read, KEY));
      sim.runFor(20);
    }

    awaitSuccess();
    targetReplica.run("READONLY");
    assertThat(expected).contains("changed5");
    assertThat(sorted(target.run(read, KEY)).equals(expected)).isTrue();
    assertThat(sorted(targetReplica.run(read, KEY)).equals(expected)).isTrue();
  }

  @Test
  void manyFramesOfWritesThatWaitedForAListKeepTheirOrderAmongLaterOnes() {
    startMoveOf("RPUSH");
    String padding = "x".repeat(2000);
    SimClient writer = app.connect(source);
    int pushed = 0;
    while (writer.call("RPUSH", KEY, pushed + padding).equals("" + (ELEMENTS + pushed + 1))) {
      pushed++;
    }

    awaitSuccess();
    assertThat(pushed).isGreaterThan(200);
    assertThat(
            target.run("LRANGE", KEY, ELEMENTS, -1).asList().stream()
                .map(element -> element.asText().replace(padding, "")))
        .isEqualTo(IntStream.range(0, pushed).mapToObj(Integer::toString).toList());
  }

  @Test
  void fieldsKeepTheirDeadlinesAndThoseThatExpireInMidMoveStayGone() {
    source.run("HSETEX", KEY, "PX", 50, "FIELDS", 2, "expired", 10, "renewed", 10);
    source.run("HSETEX", KEY, "PX", 5000, "FIELDS", 1, "later", 10);
    String deadline = source.call("HPEXPIRETIME", KEY, "FIELDS", 1, "later");
    startMoveOf("HSET");
    sim.runFor(60);
    assertThat(source.call("HINCRBY", KEY, "renewed", 1)).isEqualTo("1");

    awaitSuccess();
    assertThat(target.call("HMGET", KEY, "expired", "renewed")).isEqualTo("[(nil), 1]");
    assertThat(target.call("HPEXPIRETIME", KEY, "FIELDS", 1, "later")).isEqualTo(deadline);
    sim.runFor(6000);
    assertThat(target.run("HLEN", KEY).asLong()).isEqualTo(ELEMENTS / 2 + 1);
  }

  private void startMoveOf(String add) {
    source.run(add + " " + KEY, IntStream.range(0, ELEMENTS).mapToObj(i -> element(i)).toArray());
    source.run("CONFIG SET slot-migration-max-bandwidth 2mb");
    startMove();
    awaitState("copying");
  }

  private static String element(int number) {
    return "an element of some length, " + number;
  }

  private static List<String> sorted(Reply elements) {
    return elements.asList().stream().map(Reply::asText).sorted().toList();
  }
}
