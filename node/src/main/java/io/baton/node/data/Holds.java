package io.baton.node.data;

import io.baton.cluster.move.MoveHost;
import io.baton.protocol.SlotSet;
import io.baton.protocol.resp.ErrorCode;
import io.baton.runtime.Clock;
import io.baton.runtime.Scheduler;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongConsumer;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * The reasons why commands must wait. A hold belongs to whoever placed it, so two holds on one slot
 * cannot release each other. Every hold also stops writes without keys, which could touch its
 * slots.
 */
public final class Holds {
  private final Scheduler scheduler;
  private final Clock clock;
  private final LongConsumer onRelease;
  private final Histogram durations = new Histogram(/* numberOfSignificantValueDigits= */ 1);
  private final List<Hold> holds = new ArrayList<>();

  /** {@code onRelease} is given the nanoseconds that each placed hold has lasted. */
  public Holds(Scheduler scheduler, Clock clock, LongConsumer onRelease) {
    this.onRelease = onRelease;
    this.clock = clock;
    this.scheduler = scheduler;
  }

  /** How long the placed holds have lasted, in nanoseconds. */
  public Histogram durations() {
    return durations;
  }

  /** Stops writes and expiry in these slots. */
  public Hold place(SlotSet slots) {
    Hold hold = new Hold(slots);
    holds.add(hold);
    return hold;
  }

  public boolean isEmpty() {
    return holds.isEmpty();
  }

  /** A hold that {@link #find} never gives. Its maker says whom it stops. */
  public Hold unplaced() {
    return new Hold(SlotSet.EMPTY);
  }

  /**
   * The hold that stops a command in this slot, or in {@link Propagation#ALL_SLOTS}, if any does.
   */
  public @Nullable Hold find(int slot, boolean write) {
    for (int i = 0; i < holds.size(); i++) {
      Hold hold = holds.get(i);
      if (slot == Propagation.ALL_SLOTS
          ? write
          : (write || hold.reads) && hold.slots.contains(slot)) {
        return hold;
      }
    }
    return null;
  }

  /** Any hold that stops reads. Its slots may be this node's, although their keys are hidden. */
  public @Nullable Hold findAnyOnReads() {
    return holds.stream()
        .filter(hold -> hold.reads && !hold.slots.isEmpty())
        .findFirst()
        .orElse(null);
  }

  /** The error that commands get once a hold has lasted too long. */
  public record Refusal(ErrorCode code, String detail) {}

  /** One reason to wait. */
  public final class Hold implements MoveHost.Hold {
    private final SlotSet slots;
    private final Set<Runnable> waiters = new LinkedHashSet<>();
    private final long placedNanos = clock.nanos();
    private boolean reads;
    private @Nullable Refusal refusal;

    private Hold(SlotSet slots) {
      this.slots = slots;
    }

    @Override
    public void includeReads() {
      reads = true;
    }

    /** From now on commands get this error instead of waiting, those that wait already too. */
    @Override
    public void refuseWith(ErrorCode code, String detail) {
      refusal = new Refusal(code, detail);
      wakeWaiters();
    }

    public @Nullable Refusal refusal() {
      return refusal;
    }

    /** Runs {@code retry} once this hold has something new to say. */
    public void await(Runnable retry) {
      waiters.add(retry);
    }

    public void stopAwaiting(Runnable retry) {
      waiters.remove(retry);
    }

    @Override
    public void release() {
      if (holds.remove(this)) {
        long nanos = clock.nanos() - placedNanos;
        durations.recordValue(nanos);
        onRelease.accept(nanos);
      }
      wakeWaiters();
    }

    private void wakeWaiters() {
      waiters.forEach(scheduler::endOfTurn);
      waiters.clear();
    }
  }
}
