package io.baton.node.replication;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** Those who wait for replicas to acknowledge something. */
public final class Acks {
  private final Set<Wait> waits = new LinkedHashSet<>();
  private final Runnable askReplicas;

  Acks(Runnable askReplicas) {
    this.askReplicas = askReplicas;
  }

  /** Runs an action as soon as a condition on the replicas holds, which may be at once. */
  public Wait await(BooleanSupplier condition, Runnable action) {
    Wait wait = new Wait(condition, action);
    if (condition.getAsBoolean()) {
      action.run();
    } else {
      waits.add(wait);
      askReplicas.run();
    }
    return wait;
  }

  /** Looks at every condition again, in the order in which the waits began. */
  public void recheck() {
    if (waits.isEmpty()) {
      return;
    }
    for (Wait wait : List.copyOf(waits)) {
      if (wait.condition.getAsBoolean() && waits.remove(wait)) {
        wait.action.run();
      }
    }
  }

  /** One wait. */
  public final class Wait {
    private final BooleanSupplier condition;
    private final Runnable action;

    private Wait(BooleanSupplier condition, Runnable action) {
      this.condition = condition;
      this.action = action;
    }

    public void cancel() {
      waits.remove(this);
    }
  }
}
