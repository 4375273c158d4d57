package io.baton.node.move;

import io.baton.cluster.move.Move;

/**
 * A job as GETSLOTMIGRATIONS shows it. Times are Unix milliseconds.
 *
 * @param message why it failed, or what it is waiting for
 */
public record JobReport(
    Move move,
    Move.Side side,
    long createdMillis,
    long updatedMillis,
    long heardMillis,
    String state,
    String message,
    Figures figures) {

  /**
   * What was measured.
   *
   * @param retainedBytes overwritten data that the slot in flight keeps alive
   * @param gapBytes what the source has for the target, and the target's shard still lacks
   * @param holdMicros how long clients were held by the handover that succeeded
   * @param attempts how many handovers were begun
   */
  public record Figures(
      long totalBytes,
      long copiedBytes,
      long retainedBytes,
      long gapBytes,
      long holdMicros,
      int attempts) {}
}
