package io.baton.controller.sim.random;

import io.baton.node.sim.SimNode;
import io.baton.node.sim.Simulation;
import java.util.List;

/** Gives a group's nodes orders with no regard for what else is going on. */
final class GroupOperator {
  static final int SWITCHOVER_MILLIS = 1000;

  private final Simulation sim;
  private final SimGroup group;
  private final GroupRun.Kind kind;
  private final Dice dice;
  private boolean operating = true;

  GroupOperator(Simulation sim, SimGroup group, GroupRun.Kind kind) {
    this.sim = sim;
    this.group = group;
    this.kind = kind;
    this.dice = new Dice(sim.random());
  }

  void start() {
    operate(dice.pick(List.of(0, 20, 80)));
  }

  void stop() {
    operating = false;
  }

  private void operate(int switchoverPercent) {
    if (!operating) {
      return;
    }
    tell(20, dice.pick(group.nodes()), "BGSAVE");
    if (kind != GroupRun.Kind.PLAIN) {
      for (SimNode node : group.nodes()) {
        tell(switchoverPercent, node, "FAILOVER TIMEOUT " + SWITCHOVER_MILLIS);
        if (kind == GroupRun.Kind.ADOPTED) {
          sim.afterMicros(dice.between(0, 8000), () -> tell(5, node, "FAILOVER ABORT"));
        }
      }
    }
    sim.afterMicros(dice.between(1000, 800_000), () -> operate(switchoverPercent));
  }

  private void tell(int percent, SimNode node, String command) {
    if (dice.percent(percent) && node.isServing() && node.call(command).equals("OK")) {
      node.note("is told " + command);
    }
  }
}
