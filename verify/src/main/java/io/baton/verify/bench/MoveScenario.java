package io.baton.verify.bench;

import io.baton.cli.local.LocalCluster;
import io.baton.cli.local.NodeProcess;
import io.baton.net.Ports;
import io.baton.protocol.KeySlot;
import io.baton.remote.admin.Waiting;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * The middle half of the slots moves back and forth between two shards, each of which keeps a
 * quarter. Each of the three ranges has a writer.
 */
final class MoveScenario implements Scenario {
  private static final int FIRST_MOVING = KeySlot.COUNT / 4;
  private static final int LAST_MOVING = KeySlot.COUNT * 3 / 4 - 1;
  private static final int LATER_MOVES = 4;
  private static final Duration WARM_UP = Duration.ofSeconds(3);
  private static final Duration CLEAN_UP_LIMIT = Duration.ofSeconds(30);

  private final Keys low;
  private final Keys moving;
  private final Keys high;

  MoveScenario(int keys) {
    low = new Keys(keys, 0, FIRST_MOVING - 1);
    moving = new Keys(keys, FIRST_MOVING, LAST_MOVING);
    high = new Keys(keys, LAST_MOVING + 1, KeySlot.COUNT - 1);
  }

  @Override
  public String description() {
    return String.format(
        Locale.ROOT,
        "Move: %,d of %,d keys of %d bytes go back and forth %d times between two primaries with a"
            + " replica each, while three clients each write %,d times a second.",
        moving.count(),
        low.count() + moving.count() + high.count(),
        Keys.VALUE.length(),
        1 + LATER_MOVES,
        Writer.PER_SECOND);
  }

  @Override
  public void run(Contender contender, Path dir, Results results)
      throws IOException, InterruptedException {
    try (var cluster = new LocalCluster(contender.program(dir), dir, Contender.DIRECTIVES)) {
      Migration migration = formAndFill(cluster);
      NodeProcess left = migration.source();
      NodeProcess right = migration.target();
      List<Writer> writers =
          List.of(
              Writer.of(low, left, right),
              Writer.of(moving, left, right),
              Writer.of(high, right, left));
      try (var load = new Load(writers)) {
        load.quietFor(WARM_UP);
        for (int move = 0; move <= LATER_MOVES; move++) {
          String which = move == 0 ? "First move" : "Later moves";
          Load.Window<?> window =
              migration.measure(load, cluster.nodes(), contender, results, which);
          results.addTimeline(contender, window);

          boolean onLeft = migration.target() == left;
          awaitKeys(cluster, 0, low.count() + (onLeft ? moving.count() : 0));
          awaitKeys(cluster, 1, high.count() + (onLeft ? 0 : moving.count()));
          cluster.awaitSettled();
          if (move == LATER_MOVES) {
            load.quietFor(window.length()).addQuiet(results, contender, "No move");
          }

          migration = migration.reversed();
        }
      }
    }
  }

  /** Gives the first move. */
  private Migration formAndFill(LocalCluster cluster) throws IOException, InterruptedException {
    List<NodeProcess> nodes = cluster.startNodes(Ports.free(4));
    NodeProcess left = nodes.get(0);
    NodeProcess right = nodes.get(1);
    left.require("CLUSTER", "ADDSLOTSRANGE", "0", "" + LAST_MOVING);
    right.require("CLUSTER", "ADDSLOTSRANGE", "" + (LAST_MOVING + 1), "" + (KeySlot.COUNT - 1));
    cluster.form(nodes, 2);
    low.loadInto(left);
    moving.loadInto(left);
    high.loadInto(right);
    cluster.awaitSettled();
    Proc.awaitIdle(nodes);
    return new Migration(left, right, FIRST_MOVING, LAST_MOVING);
  }

  /** Checks a shard's primary and replica, so that a move which lost keys yields no figures. */
  private static void awaitKeys(LocalCluster cluster, int shard, int expected)
      throws IOException, InterruptedException {
    for (NodeProcess node : List.of(cluster.nodes().get(shard), cluster.nodes().get(shard + 2))) {
      Waiting.until(
          CLEAN_UP_LIMIT,
          () ->
              Optional.of(node.require("DBSIZE").asLong())
                  .filter(keys -> keys != expected)
                  .map(keys -> node + " has " + keys + " keys instead of " + expected));
    }
  }
}
