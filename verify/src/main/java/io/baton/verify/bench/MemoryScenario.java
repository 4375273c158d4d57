package io.baton.verify.bench;

import io.baton.cli.local.LocalCluster;
import io.baton.cli.local.NodeProcess;
import io.baton.net.Ports;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * What an element costs in collections of three sizes. Nothing is deleted, so that no measurement
 * is served from memory that another has freed.
 */
record MemoryScenario(int elements, Set<DataType> types) implements Scenario {
  private static final int SMALL = 10;
  private static final int MEDIUM = 1000;
  private static final int WARM_UP_DIVISOR = 5;

  /** A node's memory, by its own count and by the system's. */
  private record Reading(long usedBytes, long residentBytes) {
    static Reading of(NodeProcess node) throws IOException {
      return new Reading(
          Long.parseLong(node.info("memory").getOrDefault("used_memory", "")),
          Proc.residentBytes(node.process()));
    }
  }

  @Override
  public String description() {
    return String.format(
        Locale.ROOT,
        "Memory: bytes for each of %,d elements, in collections of the given size, with fields,"
            + " values and members of %d bytes.",
        elements,
        DataType.WORD_BYTES);
  }

  @Override
  public void run(Contender contender, Path dir, Results results)
      throws IOException, InterruptedException {
    List<DataType> collections = types.stream().filter(type -> type != DataType.STRING).toList();
    try (var cluster = new LocalCluster(contender.program(), dir, Contender.DIRECTIVES)) {
      cluster.form(cluster.startNodes(Ports.free(1)), 1);
      Proc.awaitIdle(cluster.nodes());
      NodeProcess node = cluster.nodes().getFirst();
      // Buffers, compiled code and each slot's first table are not the cost of an element.
      for (DataType type : collections) {
        for (int size : List.of(SMALL, MEDIUM)) {
          fill(node, type, "warm", size, elements / WARM_UP_DIVISOR);
        }
      }
      for (DataType type : collections) {
        for (int size : List.of(SMALL, MEDIUM, elements)) {
          Reading before = Reading.of(node);
          double added = fill(node, type, "real", size, elements);
          Reading after = Reading.of(node);
          String row = String.format(Locale.ROOT, "%s of %,d: ", type.label(), size);
          results.add(
              contender,
              Metric.cost(row + "used", 1),
              (after.usedBytes - before.usedBytes) / added);
          results.add(
              contender,
              Metric.cost(row + "resident", 1),
              (after.residentBytes - before.residentBytes) / added);
        }
      }
    }
  }

  /** Adds about so many elements to new keys, and returns how many. */
  private static int fill(NodeProcess node, DataType type, String series, int size, int total)
      throws IOException {
    int keys = total / size;
    String prefix = series + type.name().substring(0, 2) + keys + ":";
    Filler.fill(node, type, number -> prefix + number, keys, size);
    return keys * size;
  }
}
