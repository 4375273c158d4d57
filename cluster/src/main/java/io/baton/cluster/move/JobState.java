package io.baton.cluster.move;

import io.baton.cluster.model.NodeId;
import io.baton.cluster.move.Move.Side;
import io.baton.protocol.SlotSet;

/**
 * Where a job stands in one shard. Each record in the shard's stream gives the whole state.
 *
 * <pre>
 * source:  EXPORTING ─→ RELEASED ─→ DONE ────→ FORGOTTEN
 *              └───────────┴──────→ ABORTED ─→ FORGOTTEN
 *
 * target:  IMPORTING ⇄ PREPARED ─→ OWNED ────→ FORGOTTEN
 *              └───────────┴──────→ ABORTED ─→ FORGOTTEN
 * </pre>
 *
 * @param otherShard whoever leads this shard answers for the other side
 * @param attempt on the source, the last handover that was rolled back; on the target, the last
 *     that was prepared; 0 if none
 * @param epoch the epoch that the target reserved, or at which the source takes the slots back
 */
public record JobState(
    Move move, Side side, NodeId otherShard, Phase phase, int attempt, long epoch)
    implements ShardRecord {

  /** A state's name, and its record's. */
  public enum Phase {
    EXPORTING,
    RELEASED,
    DONE,
    IMPORTING,
    PREPARED,
    OWNED,
    ABORTED,
    FORGOTTEN
  }

  public static JobState opening(Move move, Side side, NodeId otherShard) {
    return new JobState(
        move, side, otherShard, side == Side.SOURCE ? Phase.EXPORTING : Phase.IMPORTING, 0, 0);
  }

  /** The primary on the other side when the job began. */
  NodeId otherNode() {
    return side == Side.SOURCE ? move.target() : move.source();
  }

  public JobState in(Phase next) {
    return new JobState(move, side, otherShard, next, attempt, epoch);
  }

  public JobState in(Phase next, int nextAttempt, long nextEpoch) {
    return new JobState(move, side, otherShard, next, nextAttempt, nextEpoch);
  }

  @Override
  public String text() {
    return String.join(
        "/",
        phase.name(),
        side.name(),
        move.id(),
        move.source().hex(),
        move.target().hex(),
        otherShard.hex(),
        Integer.toString(attempt),
        Long.toString(epoch),
        move.slots().toString());
  }

  static JobState parse(String[] fields) {
    if (fields.length != 9) {
      throw new IllegalArgumentException("a job's state has 9 fields, not " + fields.length);
    }
    return new JobState(
        new Move(fields[2], new NodeId(fields[3]), new NodeId(fields[4]), SlotSet.parse(fields[8])),
        Side.valueOf(fields[1]),
        new NodeId(fields[5]),
        Phase.valueOf(fields[0]),
        Integer.parseInt(fields[6]),
        Long.parseLong(fields[7]));
  }
}
