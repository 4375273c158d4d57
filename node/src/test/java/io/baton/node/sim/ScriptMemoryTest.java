package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** Scripts in a container of 256 MB, whose heap may take half. */
class ScriptMemoryTest extends Scenario {
  private static final String REFUSAL = "not enough memory";

  private final SimNode node = sim.node("a", "save ''").inContainerOf(256 << 20).start();

  @Test
  void theLimitIsAQuarterOfTheHeapAtMost() {
    assertThat(node.info("lua_memory_limit")).isEqualTo(Integer.toString(32 << 20));
    assertThat(eval("return #('x'):rep(30e6)")).isEqualTo("30000000");
    assertThat(eval("return #('x'):rep(35e6)")).contains(REFUSAL);
    node.run("CONFIG SET lua-memory-limit 2mb");
    assertThat(eval("return #('x'):rep(3e6)")).contains(REFUSAL);
  }

  @Test
  void aFullProcessRunsOnlySmallScripts() {
    node.run("SETRANGE long 3000000 x");
    node.run("CONFIG SET memory-guard-percent 1");
    assertThat(eval("return #('x'):rep(1e6)")).isEqualTo("1000000");
    assertThat(eval("return #('x'):rep(10e6)")).contains(REFUSAL);
    assertThat(eval("return #redis.call('GET', 'long')")).contains(REFUSAL);
    assertThat(node.call("SCRIPT LOAD", "return 1")).startsWith("-OOM");
  }

  @Test
  void longCommandsRepliesAndResultsPassThroughAndLeaveNothing() {
    String before = node.info("used_memory_dataset");
    String value = "0123456789".repeat(50_000);
    assertThat(
            eval(
                "redis.call('RPUSH', 'list', 1, ('0123456789'):rep(5e4), 2) local all ="
                    + " redis.call('LRANGE', 'list', 0, -1) return all"))
        .isEqualTo("[1, " + value + ", 2]");
    node.run("FLUSHALL");
    sim.runUntil("all is freed", () -> node.info("used_memory_dataset").equals(before));
  }

  @Test
  void cachedScriptsAndLibrariesAreCountedUntilTheyAreFlushed() {
    node.run("SCRIPT LOAD", "return 1 --" + "x".repeat(1_000_000));
    assertThat(countedBytes()).isBetween(1_000_000L, 2_100_000L);
    node.run("SCRIPT FLUSH");
    node.run(
        "FUNCTION LOAD",
        "#!lua name=lib\n"
            + "local kept redis.register_function('keep', function() kept = ('x'):rep(5e6) end)");
    assertThat(countedBytes()).isBetween(1L, 200_000L);
    node.run("FCALL keep 0");
    assertThat(countedBytes()).isBetween(5_000_000L, 5_200_000L);
    node.run("FUNCTION FLUSH");
    assertThat(countedBytes()).isZero();
  }

  private long countedBytes() {
    sim.runFor(200);
    return Long.parseLong(node.info("mem_scripts"));
  }

  private String eval(String source) {
    return node.call("EVAL", source, 0);
  }
}
