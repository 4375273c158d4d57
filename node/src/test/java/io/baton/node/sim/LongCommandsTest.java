package io.baton.node.sim;

import static io.baton.node.sim.ScriptsFollowSlotsTest.spin;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.baton.node.stats.CommandStats;
import io.baton.protocol.resp.Reply;
import io.baton.simulator.Answer;
import io.baton.simulator.SimClient;
import java.util.List;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A command that runs in several parts is one call, of its whole length, in every statistic. */
class LongCommandsTest extends Scenario {
  private static final long MILLIS = 8400;

  private final SimNode node =
      sim.node("node", "cluster-enabled yes", "busy-reply-threshold 0").start();
  private final SimClient client = app.connect(node);

  LongCommandsTest() {
    node.run("CLUSTER ADDSLOTSRANGE 0 16383");
  }

  @ParameterizedTest
  @ValueSource(strings = {"eval", "fcall"})
  void aScript(String command) {
    node.run(
        "FUNCTION LOAD",
        "#!lua name=slow\nredis.register_function('slow', function() " + spin(0.01) + " end)");
    node.run("CONFIG SET slowlog-log-slower-than 0");

    prolong(client.send(command, command.equals("eval") ? spin(0.01) : "slow", 1, "b"));

    assertOneLongRun(command);
    assertThat(slowLog(command)).singleElement().satisfies(LongCommandsTest::assertLong);
    List<Reply> slot =
        node.run("CLUSTER SLOT-STATS SLOTSRANGE 3300 3300").asList().getFirst().asList();
    assertLong(slot.getLast().asMap().get("cpu-usec").asLong());
  }

  @Test
  void aTransactionWithAScriptAndNotTheCommandAfterIt() {
    client.call("MULTI");
    client.call("EVAL", spin(0.01), 0);
    client.call("ECHO after");

    prolong(client.send("EXEC"));

    assertOneLongRun("eval");
    assertOneLongRun("exec");
    assertThat(stats("echo").micros()).isZero();
    assertThat(slowLog("echo")).isEmpty();
  }

  @Test
  void aBlockedCommandWithoutItsWait() {
    node.run("CONFIG SET slowlog-log-slower-than 0");
    Answer served = client.send("BLPOP list 0");
    sim.runFor(MILLIS);
    node.run("RPUSH list element");
    served.success();
    assertThat(client.call("BLPOP list 1")).isEqualTo(Answer.NIL);

    assertThat(stats("blpop").calls()).isEqualTo(2);
    assertThat(stats("blpop").latencies().getTotalCount()).isEqualTo(2);
    assertThat(slowLog("blpop")).containsExactly(0L, 0L);
  }

  /** Stops the process between two slices, which is cheaper than computing for so long. */
  private void prolong(Answer answer) {
    sim.runUntil("the script is suspended", () -> node.latestNode().busyScript().isOn());
    node.pause();
    sim.runFor(MILLIS);
    node.resume();
    answer.success();
  }

  private void assertOneLongRun(String command) {
    Histogram latencies = stats(command).latencies();
    assertThat(stats(command).calls()).isEqualTo(1);
    assertThat(latencies.getTotalCount()).isEqualTo(1);
    assertLong(latencies.getMaxValue() / 1000);
    assertLong(stats(command).micros());
  }

  private static void assertLong(long micros) {
    assertThat(micros).isCloseTo(MILLIS * 1000, withinPercentage(2));
  }

  private CommandStats stats(String name) {
    return node.latestNode().commands().all().stream()
        .filter(command -> command.spec().name().equals(name))
        .findFirst()
        .orElseThrow()
        .stats();
  }

  /** The microseconds of the command's entries. */
  private List<Long> slowLog(String command) {
    return node.run("SLOWLOG GET -1").asList().stream()
        .map(Reply::asList)
        .filter(entry -> entry.get(3).asList().getFirst().asText().equalsIgnoreCase(command))
        .map(entry -> entry.get(2).asLong())
        .toList();
  }
}
