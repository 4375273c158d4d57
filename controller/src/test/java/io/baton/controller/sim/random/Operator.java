package io.baton.controller.sim.random;

import io.baton.node.sim.SimCluster;
import io.baton.node.sim.SimNode;
import io.baton.node.sim.Simulation;
import io.baton.protocol.KeySlot;
import io.baton.protocol.SlotSet;
import java.util.List;

/**
 * Starts and cancels moves, and asks for saves and failovers, with no regard for what else is going
 * on.
 */
final class Operator {
  private static final String FAILOVER = "CLUSTER FAILOVER";

  private final Simulation sim;
  private final SimCluster cluster;
  private final Dice dice;
  private final int failoverPercent;
  private final int maxPauseMillis;
  private boolean running = true;

  Operator(Simulation sim, SimCluster cluster, int failoverPercent, int maxPauseMillis) {
    this.failoverPercent = failoverPercent;
    this.maxPauseMillis = maxPauseMillis;
    this.sim = sim;
    this.cluster = cluster;
    this.dice = new Dice(sim.random());
    int savePercent = dice.pick(List.of(0, 5, 25));
    for (SimNode node : cluster.nodes()) {
      // A file that was saved in mid-move is the hardest to restart from.
      node.readRecords(_ -> sometimes(savePercent, node, "BGSAVE"));
      node.readRecords(_ -> sometimes(3, node, "CLUSTER CANCELSLOTMIGRATIONS"));
      node.readRecords(
          _ -> sometimes(failoverPercent / 3, dice.pick(cluster.machinesOf(node)), FAILOVER));
    }
    sim.afterMicros(dice.between(10_000, 50_000), this::act);
  }

  void stop() {
    running = false;
  }

  private void act() {
    if (!running) {
      return;
    }
    SimNode source = dice.pick(cluster.primaries());
    SimNode target = dice.pickOther(cluster.primaries(), source);
    move(source, target);
    if (dice.percent(25)) {
      move(target, source);
    }
    sometimes(20, dice.pick(cluster.nodes()), "BGSAVE");
    sometimes(3 * failoverPercent, dice.pick(cluster.nodes()), FAILOVER);
    sim.afterMicros(dice.between(1000, maxPauseMillis * 1000), this::act);
  }

  private void move(SimNode source, SimNode target) {
    if (source.isServing()) {
      SlotSet slots = someOf(cluster.ownersSeenBy(source).get(source));
      if (!slots.isEmpty()) {
        String reply = cluster.migrate(source, slots, target);
        source.note("is told to move " + slots + " to " + target + ": " + reply);
      }
    }
  }

  private SlotSet someOf(SlotSet owned) {
    if (dice.percent(10)) {
      return owned;
    }
    SlotSet chosen = SlotSet.EMPTY;
    for (int slot : Key.SLOTS) {
      if (dice.percent(60)) {
        int margin = dice.percent(70) ? 0 : dice.between(1, 20);
        int last = Math.min(slot + margin, KeySlot.COUNT - 1);
        chosen = chosen.union(SlotSet.range(Math.max(slot - margin, 0), last));
      }
    }
    return chosen.intersection(owned);
  }

  private void sometimes(int percent, SimNode node, String command) {
    if (dice.percent(percent)) {
      sim.afterMicros(
          dice.between(0, 2000),
          () -> {
            if (running && node.isServing()) {
              node.note("is told " + command + ": " + node.call(command));
            }
          });
    }
  }
}
