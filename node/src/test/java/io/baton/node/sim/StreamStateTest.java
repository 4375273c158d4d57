package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.protocol.resp.Reply;
import io.baton.simulator.Answer;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Idempotent IDs and released entries: what time does to them, and that every copy has them. */
class StreamStateTest extends MoveScenario {
  @Test
  void anEntryIsAddedOnceUntilItsIdIsTooOldOrCrowdedOut() {
    String first = add(source, "ann", "a");
    assertThat(add(source, "ann", "a")).isEqualTo(first);
    assertThat(add(source, "bob", "a")).isNotEqualTo(first);

    source.run("XCFGSET", KEY, "IDMP-DURATION", 2, "IDMP-MAXSIZE", 2);
    String second = add(source, "ann", "a");
    assertThat(second).isNotEqualTo(first);
    add(source, "ann", "b");
    source.run("XTRIM", KEY, "MAXLEN", 0);
    assertThat(add(source, "ann", "a")).isEqualTo(second);
    String third = add(source, "ann", "c");
    assertThat(add(source, "ann", "a")).isNotEqualTo(second);

    sim.runFor(1900);
    assertThat(add(source, "ann", "c")).isEqualTo(third);
    assertThat(source.call("XINFO STREAM", KEY))
        .contains("pids-tracked, 1, iids-tracked, 2, iids-added, 6, iids-duplicates, 3, groups, 0");
    sim.runFor(200);
    assertThat(source.call("XINFO STREAM", KEY)).contains("pids-tracked, 0, iids-tracked, 0");
    assertThat(add(source, "ann", "c")).isNotEqualTo(third);
  }

  @Test
  void producersThatComeAndGoLeaveNothingBehind() {
    source.run("CONFIG SET stream-idmp-duration 1");
    long[] bytes = new long[4];
    for (int round = 0; round < bytes.length; round++) {
      for (int i = 0; i < 300; i++) {
        source.run("XADD", KEY, "IDMP", "p" + round + i, "a", "MAXLEN", 1, "*", "f", "v");
      }
      sim.runFor(1100);
      sourceReplica.run("READONLY");
      bytes[round] = sourceReplica.run("MEMORY USAGE", KEY).asLong();
    }
    assertThat(bytes[3]).isLessThan(bytes[0] * 3 / 2);
  }

  @Test
  void theAutomaticIdDependsOnTheFieldsButNotOnTheirOrder() {
    List<String> ids =
        Stream.of("f 1 g 2", "g 2 f 1", "f 2 g 1", "f1 g 2 f", "f 1g 2 f", "f 1 f 1", "g 2 g 2")
            .map(fields -> source.call("XADD " + KEY + " IDMPAUTO ann * " + fields))
            .toList();

    assertThat(ids.get(1)).isEqualTo(ids.get(0));
    assertThat(ids.subList(1, ids.size())).doesNotHaveDuplicates();
  }

  @Test
  void bothSurviveAMoveAFailoverAndACopy() {
    source.run("XGROUP CREATE", KEY, "g", 0, "MKSTREAM");
    String first = add(source, "ann", "a");
    String second = add(source, "ann", "b");
    source.run("XREADGROUP GROUP g c STREAMS", KEY, ">");
    source.run("XNACK", KEY, "g", "FATAL", "IDS", 1, second);
    startSlowMove();
    String third = add(source, "bob", "a");
    source.run("XNACK", KEY, "g", "SILENT", "IDS", 1, first);
    awaitSuccess();
    promote(targetReplica);
    targetReplica.run("COPY", KEY, KEY + 2);
    targetReplica.run("RENAME", KEY + 2, KEY);

    assertThat(add(targetReplica, "ann", "a")).isEqualTo(first);
    assertThat(add(targetReplica, "bob", "a")).isEqualTo(third);
    assertThat(targetReplica.call("XPENDING", KEY, "g", "-", "+", 9))
        .isEqualTo("[[%s, , -1, 0], [%s, , -1, %d]]", first, second, Long.MAX_VALUE);
    assertThat(targetReplica.call("XREADGROUP GROUP g d CLAIM 999999 STREAMS", KEY, ">"))
        .containsSubsequence(second, first, third);
  }

  @Test
  void clientsNeitherSeeNorTouchTheReservedNames() {
    add(source, "ann", "a");
    source.run("XGROUP CREATE", KEY, "g", 0);
    source.run("XNACK", KEY, "g", "FAIL", "IDS", 1, add(source, "ann", "a"), "FORCE");

    assertThat(source.call("XINFO STREAM", KEY, "FULL"))
        .contains("nacked-count, 1")
        .doesNotContain("baton");
    assertThat(source.call("XINFO GROUPS", KEY)).startsWith("[[name, g, consumers, 0, pending, 1");
    assertThat(source.call("XGROUP DESTROY", KEY, "__baton:idempotence__")).isEqualTo("0");
    assertThat(source.call("XGROUP CREATE", KEY, "__baton:idempotence__", 0)).contains("reserved");
    assertThat(source.call("XGROUP DELCONSUMER", KEY, "g", "__baton:released__"))
        .contains("reserved");
    assertThat(source.call("XREADGROUP GROUP g __baton:released__ STREAMS", KEY, 0))
        .contains("reserved");
  }

  @Test
  void aBlockedClaimerWakesWhenAnEntryIsIdleOrReleased() {
    source.run("XGROUP CREATE", KEY, "g", 0, "MKSTREAM");
    Answer reader = app.connect(source).send("XREADGROUP GROUP g c BLOCK 0 STREAMS", KEY, ">");
    sim.runFor(10);
    Answer idle = claim(500);
    source.run("XADD", KEY, "1-0", "f", "v");
    sim.runFor(450);
    assertThat(reader.text()).contains("1-0");
    assertThat(idle.isDone()).isFalse();
    sim.runFor(100);
    assertThat(idle.text()).matches(".*\\[1-0, \\[f, v], 50\\d, 1].*");

    Answer released = claim(100_000);
    source.run("XNACK", KEY, "g", "FAIL", "IDS", 1, "1-0");
    sim.runFor(10);
    assertThat(released.text()).contains("1-0");
  }

  @Test
  void theLongestIdleAreClaimedFirstAndCountWithTheNewOnes() {
    source.run("XGROUP CREATE", KEY, "g", 0, "MKSTREAM");
    IntStream.rangeClosed(1, 6).forEach(id -> source.run("XADD", KEY, id, "f", "v"));
    source.run("XREADGROUP GROUP g c COUNT 4 STREAMS", KEY, ">");
    source.run("XCLAIM", KEY, "g", "c", 0, 3, "IDLE", 9000);
    source.run("XCLAIM", KEY, "g", "gone", 0, 4, "IDLE", 8000);
    assertThat(claimed(1)).containsExactly("3-0");

    source.run("XCLAIM", KEY, "g", "c", 0, 2, "IDLE", 7000);
    source.run("XCLAIM", KEY, "g", "c", 0, 1, "IDLE", 6000);
    source.run("XGROUP DELCONSUMER", KEY, "g", "gone");
    assertThat(claimed(3)).containsExactly("2-0", "1-0", "5-0");
  }

  private List<String> claimed(int count) {
    Reply streams = source.run("XREADGROUP GROUP g d CLAIM 5000 COUNT", count, "STREAMS", KEY, ">");
    return streams.asList().getFirst().asList().getLast().asList().stream()
        .map(entry -> entry.asList().getFirst().asText())
        .toList();
  }

  private Answer claim(long minIdle) {
    Answer answer =
        app.connect(source)
            .send("XREADGROUP GROUP g d BLOCK 0 CLAIM", minIdle, "STREAMS", KEY, ">");
    sim.runFor(10);
    assertThat(answer.isDone()).isFalse();
    return answer;
  }

  private static String add(SimNode node, String producer, String id) {
    return node.run("XADD", KEY, "IDMP", producer, id, "*", "f", "v").asText();
  }
}
