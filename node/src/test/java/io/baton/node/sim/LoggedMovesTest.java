package io.baton.node.sim;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.simulator.Answer;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** What other servers would find in the append-only file of a node that has moved slots. */
class LoggedMovesTest extends MoveScenario {
  private static final String MARKER = "BATON-MOVED-SLOTS";

  private final List<SimNode> parties = List.of(source, sourceReplica, target, targetReplica);

  LoggedMovesTest() {
    for (SimNode node : parties) {
      node.configure("appendonly yes").run("CONFIG SET appendonly yes");
      awaitRewrites(node, 1);
    }
  }

  @Test
  void everyPartyMarksItsLogUntilAShutdownHasRewrittenIt() {
    source.run("SET", KEY, "v");
    startMove();
    awaitSuccess();
    parties.forEach(node -> assertThat(increments(node)).contains(MARKER));

    for (SimNode node : parties) {
      assertThat(node.call("SHUTDOWN")).isEqualTo(Answer.CLOSED);
      assertThat(increments(node)).doesNotContain(MARKER);
    }
  }

  @Test
  void aBaseThatIsWrittenDuringAMoveIsMarkedToo() {
    startSlowMove();
    target.run("BGREWRITEAOF");
    awaitRewrites(target, 2);
    sim.runFor(50);

    assertThat(job().state()).isEqualTo("copying");
    assertThat(increments(target)).contains(MARKER);
  }

  @Test
  void aMarkedLogStillContinuesTheStream() {
    startMove();
    awaitSuccess();
    targetReplica.crash();
    targetReplica.start();
    awaitCalm();

    assertThat(target.info("sync_full")).isEqualTo("1");
  }

  private void awaitRewrites(SimNode node, int count) {
    sim.pollUntil("it has rewritten its log", () -> node.info("aof_rewrites").equals("" + count));
  }

  private static String increments(SimNode node) {
    return node.disk().names().stream()
        .filter(name -> name.endsWith(".incr.aof"))
        .map(name -> new String(node.disk().read(name).orElseThrow(), ISO_8859_1))
        .collect(Collectors.joining());
  }
}
