package io.baton.controller.sim.random;

import io.baton.cluster.move.JobState;
import io.baton.cluster.move.Move;
import io.baton.node.sim.SimNode;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What the promises say about one slot: who may serve it, and how far back a crash may take it. It
 * learns only when handovers, saves and crashes happened. Times are Unix milliseconds.
 */
final class Custody {
  /** The floor of a node that has promised to keep nothing. */
  private static final long NOTHING = Long.MIN_VALUE;

  private final LongConsumer mayLoseSince;
  private final Map<SimNode, Long> servedUntil = new HashMap<>();
  private SimNode server;
  private Tenure holder;
  private @Nullable Handover handover;

  /** One node's time with the slot. The floor is the instant up to which its disk has the slot. */
  private static final class Tenure {
    final SimNode node;
    final long since;
    long floor = NOTHING;

    Tenure(SimNode node, long since) {
      this.node = node;
      this.since = since;
    }

    void saved(long beganAt) {
      if (beganAt > since) {
        floor = Math.max(floor, beganAt);
      }
    }
  }

  private static final class Handover {
    final String job;
    final Tenure source;
    final long preparedAt;
    final boolean targetPersists;

    /** Null until the target serves. */
    @Nullable Tenure target;

    boolean done;
    boolean sourceCrashed;
    boolean targetCrashed;

    Handover(String job, Tenure source, long preparedAt, boolean targetPersists) {
      this.job = job;
      this.source = source;
      this.preparedAt = preparedAt;
      this.targetPersists = targetPersists;
    }
  }

  Custody(SimNode owner, LongConsumer mayLoseSince) {
    this.server = owner;
    this.holder = new Tenure(owner, NOTHING);
    this.mayLoseSince = mayLoseSince;
  }

  boolean mayHaveServed(SimNode node, long since) {
    return node.equals(server) || servedUntil.getOrDefault(node, NOTHING) >= since;
  }

  void recorded(SimNode node, boolean persists, JobState record, long now) {
    if (record.phase() == JobState.Phase.PREPARED) {
      handover = new Handover(record.move().id(), holder, now, persists);
    } else if (handover != null && handover.job.equals(record.move().id())) {
      switch (record.phase()) {
        case OWNED -> owned(node, now);
        case DONE -> done();
        case ABORTED -> aborted(record, now);
        default -> {}
      }
    }
  }

  void saved(SimNode node, long beganAt) {
    if (!hasTwoCopies()) {
      if (node.equals(holder.node)) {
        holder.saved(beganAt);
      }
    } else if (node.equals(holder.node) && !handover.sourceCrashed) {
      holder.saved(Math.min(beganAt, handover.preparedAt));
    } else if (node.equals(handover.target.node) && !handover.targetCrashed) {
      handover.target.saved(beganAt);
    }
  }

  void crashed(SimNode node) {
    if (node.equals(holder.node)) {
      boolean targetHasAll = hasTwoCopies() && !handover.targetCrashed;
      if (handover != null && !handover.done) {
        handover.sourceCrashed = true;
      } else if (handover != null) {
        handover.targetCrashed = true;
      }
      if (!targetHasAll) {
        mayLoseSince.accept(holder.floor);
      }
    } else if (hasTwoCopies() && node.equals(handover.target.node)) {
      handover.targetCrashed = true;
      long sourceFloor = handover.sourceCrashed ? holder.floor : handover.preparedAt;
      mayLoseSince.accept(Math.max(sourceFloor, handover.target.floor));
    }
  }

  /** The target serves, and the source keeps the slot as it was at the handover. */
  private boolean hasTwoCopies() {
    return handover != null && handover.target != null && !handover.done;
  }

  private void owned(SimNode target, long now) {
    if (handover.target == null) {
      handover.target = new Tenure(target, now);
      serveFrom(target, now);
    }
  }

  private void done() {
    if (!hasTwoCopies()) {
      return;
    }
    handover.done = true;
    holder = handover.target;
    if (handover.targetPersists) {
      holder.floor = Math.max(holder.floor, handover.preparedAt);
    } else if (handover.targetCrashed) {
      // It said that it was as safe as it would ever be, and died while that was on its way.
      mayLoseSince.accept(holder.floor);
    }
  }

  /** Slots that the target has served go back only after its crash, and at a new epoch. */
  private void aborted(JobState record, long now) {
    if (record.side() == Move.Side.SOURCE && handover.targetCrashed && record.epoch() > 0) {
      holder = handover.source;
      serveFrom(holder.node, now);
      handover = null;
    }
  }

  private void serveFrom(SimNode node, long now) {
    servedUntil.put(server, now);
    server = node;
  }
}
