package io.baton.node.role;

import io.baton.node.data.Holds;
import io.baton.node.data.Holds.Hold;
import io.baton.node.host.Environment;
import io.baton.node.replication.Acks;
import io.baton.node.replication.Replica;
import io.baton.node.replication.Replication;
import io.baton.protocol.SlotSet;
import io.baton.runtime.Clock;
import io.baton.runtime.Scheduler;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Waits until a replica is so near the end of the stream that a short hold takes it there.
 *
 * <p>It works in rounds, each of which ends when a replica has what the stream had at its start. A
 * short round shows that the next would be short too. While rounds are long, writers are paused for
 * a growing share of the time, so the wait ends even if they outrun the replica. A replica that has
 * stopped slows nobody.
 */
final class CatchUp {
  private static final long SHORT_ROUND_MILLIS = 250;

  /** A round in which no more than this was written was long only because the replica is far. */
  private static final long SMALL_GAP_BYTES = 16 * 1024;

  private static final long RUN_MILLIS = 1;
  private static final long MAX_PAUSE_MILLIS = 128;

  /** A replica that is applying the stream says so every second. */
  private static final long STOPPED_MILLIS = 2000;

  private final Holds holds;
  private final Replication replication;
  private final Clock clock;
  private final Scheduler scheduler;
  private final Predicate<Replica> isWanted;
  private final Consumer<Replica> onNear;
  private Runnable cancelRound = () -> {};
  private Runnable cancelPacing = () -> {};
  private long pauseMillis;
  private long lastGapBytes = Long.MAX_VALUE;
  private long ackedOffset;
  private long progressMillis;

  CatchUp(
      Environment environment,
      Replication replication,
      Holds holds,
      Predicate<Replica> isWanted,
      Consumer<Replica> onNear) {
    this.holds = holds;
    this.replication = replication;
    this.clock = environment.clock();
    this.scheduler = environment.scheduler();
    this.isWanted = isWanted;
    this.onNear = onNear;
    this.progressMillis = clock.millis();
    this.ackedOffset = bestOffset();
  }

  /** The replica may be near already, and is then reported before this returns. */
  void start() {
    long offset = replication.offset();
    long began = clock.millis();
    Optional<Replica> near = bestWith(offset);
    if (near.isPresent()) {
      finish(near.get());
      return;
    }
    Acks.Wait round =
        replication.acks().await(() -> bestWith(offset).isPresent(), () -> endRound(offset, began));
    cancelRound = round::cancel;
  }

  void cancel() {
    cancelRound.run();
    cancelPacing.run();
  }

  /** How long ago a replica last got further. */
  long stalledMillis() {
    long offset = bestOffset();
    if (offset > ackedOffset) {
      ackedOffset = offset;
      progressMillis = clock.millis();
    }
    return clock.millis() - progressMillis;
  }

  private void endRound(long offset, long beganMillis) {
    long gapBytes = replication.offset() - offset;
    // A replica that is far away gets no nearer than its round trip, however slow the writers are.
    boolean nearest = pauseMillis == MAX_PAUSE_MILLIS && gapBytes >= lastGapBytes;
    lastGapBytes = gapBytes;
    if (clock.millis() - beganMillis <= SHORT_ROUND_MILLIS
        || gapBytes <= SMALL_GAP_BYTES
        || nearest) {
      finish(bestWith(offset).orElseThrow());
      return;
    }
    pauseMillis = Math.clamp(4 * pauseMillis, 8, MAX_PAUSE_MILLIS);
    cancelPacing.run();
    pause();
    start();
  }

  private void finish(Replica replica) {
    cancel();
    onNear.accept(replica);
  }

  private void pause() {
    if (stalledMillis() > STOPPED_MILLIS) {
      cancelPacing = scheduler.schedule(pauseMillis, this::pause)::cancel;
      return;
    }
    Hold hold = holds.place(SlotSet.ALL);
    Scheduler.Timer end =
        scheduler.schedule(
            pauseMillis,
            () -> {
              hold.release();
              cancelPacing = scheduler.schedule(RUN_MILLIS, this::pause)::cancel;
            });
    cancelPacing =
        () -> {
          end.cancel();
          hold.release();
        };
  }

  private Optional<Replica> bestWith(long offset) {
    return replication.replicas().stream()
        .filter(replica -> isWanted.test(replica) && replica.has(offset))
        .min(Comparator.comparingInt(Replica::priority));
  }

  private long bestOffset() {
    return replication.replicas().stream()
        .filter(isWanted)
        .mapToLong(Replica::ackedOffset)
        .max()
        .orElse(0);
  }
}
