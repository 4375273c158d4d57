package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** A node in a container that is smaller than its load. */
class MemoryGuardTest extends Scenario {
  private static final long MB = 1 << 20;

  /** This leaves the data about 29 MB. */
  private static final long CONTAINER_BYTES = 165 * MB;

  @Test
  void guardRefusesWritesThoughMaxmemoryWouldAllowThem() {
    SimNode node = contained("maxmemory 1gb");
    String value = "v".repeat(10_000);
    int keys = 0;
    while (node.call("SET", "key" + keys, value).equals("OK")) {
      keys++;
    }

    assertThat(node.call("SET more value")).contains("OOM", "memory-guard-percent");
    assertThat(number(node, "allocator_resident")).isBetween(20 * MB, 40 * MB);
    assertThat(node.call("GET key0")).isEqualTo(value);
    for (int i = 0; i < keys; i += 2) {
      node.run("DEL key" + i);
    }
    sim.runFor(1000);
    fill(node, "other", keys / 4, 9000);
  }

  @Test
  void cacheEvictsForItsContainer() {
    SimNode node = contained("maxmemory 1gb", "maxmemory-policy allkeys-random");

    fill(node, "key", 6000, 10_000);

    assertThat(number(node, "allocator_resident")).isBetween(20 * MB, 30 * MB);
  }

  @Test
  void valuesThatChangeTheirSizeCannotOutrunDefragmentation() {
    SimNode node =
        sim.node(
                "node",
                "save ''",
                "maxmemory 30mb",
                "maxmemory-policy allkeys-random",
                "active-defrag-ignore-bytes 1mb")
            .start();
    fill(node, "large", 2000, 15_000);
    long peakBytes = 0;

    for (int round = 0; round < 120; round++) {
      fill(node, round + "small", 100, 3000);
      sim.runFor(5);
      peakBytes = Math.max(peakBytes, number(node, "allocator_resident"));
    }

    assertThat(peakBytes).isLessThan(42 * MB);
  }

  private SimNode contained(String... settings) {
    return sim.node("node", settings).configure("save ''").inContainerOf(CONTAINER_BYTES).start();
  }

  private static long number(SimNode node, String field) {
    return Long.parseLong(node.info(field));
  }
}
