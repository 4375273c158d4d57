package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.protocol.resp.Reply;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SlotStatsTest extends MoveScenario {
  @Test
  void trafficIsCountedAsValkeyCountsItUntilItIsReset() {
    source.run("SET {b}a hello");
    source.run("GET {b}a");
    assertThat(List.of(stat("key-count"), stat("network-bytes-in"), stat("network-bytes-out")))
        .containsExactly(1L, 57L, 16L);
    source.run("CONFIG RESETSTAT");
    assertThat(stat("network-bytes-in")).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"APPEND {b}k", "RPUSH {b}k", "SADD {b}k", "HSET {b}k $"})
  void memoryFollowsAValueThatGrowsInPlace(String command) {
    for (int i = 0; i < 1000; i++) {
      source.run(command.replace("$", "field" + i), i + "v".repeat(1000));
    }
    assertThat(stat("memory-bytes")).isBetween(1_000_000L, 1_500_000L);
    source.run("DEL {b}k");
    assertThat(stat("memory-bytes")).isLessThan(1000);
  }

  @Test
  void onlyTheShardsOwnSlotsAreListedAndTiesKeepTheirOrder() {
    source.run("SET", KEY, "value");
    assertThat(slots("SLOTSRANGE 8190 9000")).containsExactly(8190L, 8191L);
    assertThat(slots("ORDERBY memory-bytes LIMIT 3")).containsExactly(3300L, 0L, 1L);
    assertThat(slots("ORDERBY key-count ASC")).hasSize(8192).startsWith(0L).endsWith(3300L);
  }

  @ParameterizedTest
  @CsvSource({
    "ORDERBY size, Unrecognized sort metric",
    "ORDERBY key-count LIMIT 0, Limit has to lie",
    "ORDERBY key-count LIMIT, syntax error",
    "ORDERBY key-count ASC DESC, Multiple filters",
    "SLOTSRANGE 5 1, Start slot number 5",
    "SLOTSRANGE 5 16384, Invalid or out of range slot",
    "SLOTSRANGE 5, unknown subcommand"
  })
  void badArgumentsAreRefused(String arguments, String error) {
    assertThat(source.call("CLUSTER SLOT-STATS " + arguments)).startsWith("-ERR " + error);
  }

  private long stat(String metric) {
    Reply slot = source.run("CLUSTER SLOT-STATS SLOTSRANGE", SLOT, SLOT).asList().getFirst();
    return slot.asList().getLast().asMap().get(metric).asLong();
  }

  private List<Long> slots(String arguments) {
    return source.run("CLUSTER SLOT-STATS " + arguments).asList().stream()
        .map(slot -> slot.asList().getFirst().asLong())
        .toList();
  }
}
