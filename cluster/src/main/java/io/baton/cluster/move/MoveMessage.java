package io.baton.cluster.move;

import io.baton.cluster.model.Claim;
import io.baton.cluster.model.NodeId;
import io.baton.protocol.SlotSet;

/** What the two sides of a move say to each other, over their link or when they settle. */
public sealed interface MoveMessage {
  /** The version of these messages and of the link that carries them. */
  int VERSION = 1;

  /** From the source: my shard is synchronous, so yours must be. */
  record Synchronous() implements MoveMessage {}

  /** From the source: no write follows, and this is the highest epoch that I know. */
  record EndMark(int attempt, long epoch) implements MoveMessage {}

  /** From the source: I have given up on this attempt, and take writes again. */
  record RolledBack(int attempt) implements MoveMessage {}

  /** From the source: the slots are yours, if you prepared an attempt later than this one. */
  record Released(int lastRollback) implements MoveMessage {}

  /** From the source: the job is over here, and I will never ask about it again. */
  record Closed() implements MoveMessage {}

  /**
   * From the target: my in-sync replicas have this much of the link. Busy means another handover.
   */
  record Progress(long replicatedBytes, boolean busy, String waitReason) implements MoveMessage {}

  /**
   * From the target: my in-sync replicas have everything, and I will claim the slots at this epoch.
   */
  record Prepared(int attempt, long epoch) implements MoveMessage {}

  /** From the target: I cannot prepare during another handover. */
  record Busy(int attempt) implements MoveMessage {}

  /** From the target: I serve the slots. Once that is safe, the source may drop its copy. */
  record Owned(NodeId owner, Claim claim, boolean safe) implements MoveMessage {}

  /** From either: the slots stay with the source, for good. */
  record Aborted(long epoch, String reason) implements MoveMessage {}

  /** From either: I am here, and have nothing final to say. */
  record Pending() implements MoveMessage {}

  /** A name and its fields, with spaces between them. */
  default String text() {
    return switch (this) {
      case EndMark(int attempt, long epoch) -> "END " + attempt + " " + epoch;
      case RolledBack(int attempt) -> "ROLLEDBACK " + attempt;
      case Released(int lastRollback) -> "RELEASED " + lastRollback;
      case Closed() -> "CLOSED";
      case Synchronous() -> "SYNC";
      case Progress(long bytes, boolean busy, String waitReason) ->
          "PROGRESS " + bytes + " " + busy + " " + waitReason;
      case Prepared(int attempt, long epoch) -> "PREPARED " + attempt + " " + epoch;
      case Busy(int attempt) -> "BUSY " + attempt;
      case Owned(NodeId owner, Claim claim, boolean safe) ->
          "OWNED " + owner + " " + claim.epoch() + " " + safe + " " + claim.slots();
      case Aborted(long epoch, String reason) -> "ABORTED " + epoch + " " + reason;
      case Pending() -> "PENDING";
    };
  }

  /**
   * Reads what {@link #text} wrote.
   *
   * @throws IllegalArgumentException for anything else
   */
  static MoveMessage parse(String text) {
    String[] word =
        text.split(" ", text.startsWith("ABORTED") ? 3 : text.startsWith("OWNED") ? 5 : 4);
    return switch (word[0] + "/" + (word.length - 1)) {
      case "END/2" -> new EndMark(Integer.parseInt(word[1]), Long.parseLong(word[2]));
      case "ROLLEDBACK/1" -> new RolledBack(Integer.parseInt(word[1]));
      case "RELEASED/1" -> new Released(Integer.parseInt(word[1]));
      case "CLOSED/0" -> new Closed();
      case "SYNC/0" -> new Synchronous();
      case "PROGRESS/3" ->
          new Progress(Long.parseLong(word[1]), Boolean.parseBoolean(word[2]), word[3]);
      case "PREPARED/2" -> new Prepared(Integer.parseInt(word[1]), Long.parseLong(word[2]));
      case "BUSY/1" -> new Busy(Integer.parseInt(word[1]));
      case "OWNED/4" ->
          new Owned(
              new NodeId(word[1]),
              new Claim(Long.parseLong(word[2]), SlotSet.parse(word[4])),
              Boolean.parseBoolean(word[3]));
      case "ABORTED/2" -> new Aborted(Long.parseLong(word[1]), word[2]);
      case "PENDING/0" -> new Pending();
      default -> throw new IllegalArgumentException("not a message of the move protocol");
    };
  }
}
