package io.baton.node.move;

import io.baton.cluster.move.MoveHost;
import io.baton.protocol.SlotSet;
import io.baton.runtime.Scheduler;
import org.jspecify.annotations.Nullable;

/**
 * Slows writers that outrun the target, by holding the moving slots for moments. Each pause has to
 * be earned by an acknowledgement, so a target that has stopped slows nobody.
 */
final class Pacer {
  private static final long MAX_PAUSE_MILLIS = 10;
  private static final long MIN_GAP_BYTES = 16 * 1024;

  private final MoveHost shard;
  private final SlotSet slots;
  private long allowedGapBytes;
  private boolean pauseEarned;
  private @Nullable Pause pause;

  private record Pause(MoveHost.Hold hold, Scheduler.Timer limit) {}

  Pacer(MoveHost shard, SlotSet slots, long allowedGapBytes) {
    this.shard = shard;
    this.slots = slots;
    this.allowedGapBytes = allowedGapBytes;
  }

  void gapGrew(long gapBytes) {
    if (gapBytes > allowedGapBytes && pauseEarned && pause == null) {
      pauseEarned = false;
      pause =
          new Pause(shard.hold(slots), shard.scheduler().schedule(MAX_PAUSE_MILLIS, this::resume));
    }
  }

  void gapShrank(long gapBytes) {
    pauseEarned = true;
    if (gapBytes <= allowedGapBytes / 2) {
      resume();
    }
  }

  /** Called while the gap would take too long to drain in a hold. */
  void tighten() {
    allowedGapBytes = Math.max(allowedGapBytes / 2, MIN_GAP_BYTES);
  }

  void resume() {
    if (pause != null) {
      pause.limit.cancel();
      pause.hold.release();
      pause = null;
    }
  }
}
