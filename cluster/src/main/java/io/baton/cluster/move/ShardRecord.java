package io.baton.cluster.move;

import io.baton.cluster.model.Claim;
import io.baton.cluster.model.NodeId;
import io.baton.protocol.SlotSet;
import io.baton.runtime.FaultPoint;

/**
 * A fact that a primary writes into its replication stream, in order with the data. Each is also a
 * fault point, which is reached just before the record is written.
 */
public sealed interface ShardRecord extends FaultPoint
    permits JobState,
        ShardRecord.Eligible,
        ShardRecord.Ineligible,
        ShardRecord.Dropped,
        ShardRecord.Claimed,
        ShardRecord.Epoch {
  /** One word, with slashes between its fields. */
  String text();

  /**
   * Reads what {@link #text} wrote.
   *
   * @throws IllegalArgumentException for anything else
   */
  static ShardRecord parse(String text) {
    String[] fields = text.split("/", -1);
    if (fields.length == 3 && fields[0].equals("CLAIM")) {
      return new Claimed(new Claim(Long.parseLong(fields[1]), SlotSet.parse(fields[2])));
    }
    if (fields.length != 2) {
      return JobState.parse(fields);
    }
    return switch (fields[0]) {
      case "ELIGIBLE" -> new Eligible(new NodeId(fields[1]));
      case "INELIGIBLE" -> new Ineligible(new NodeId(fields[1]));
      case "DROPPED" -> new Dropped(SlotSet.parse(fields[1]));
      case "EPOCH" -> new Epoch(Long.parseLong(fields[1]));
      default -> throw new IllegalArgumentException("unknown record " + fields[0]);
    };
  }

  /** A replica has caught up and is now in sync: no handover proceeds without it. */
  record Eligible(NodeId replica) implements ShardRecord {
    @Override
    public String text() {
      return "ELIGIBLE/" + replica;
    }
  }

  /** An in-sync replica was forgotten or has left the shard. */
  record Ineligible(NodeId replica) implements ShardRecord {
    @Override
    public String text() {
      return "INELIGIBLE/" + replica;
    }
  }

  /** The shard's keys in these slots are gone, because the slots belong to another. */
  record Dropped(SlotSet slots) implements ShardRecord {
    @Override
    public String text() {
      return "DROPPED/" + slots;
    }
  }

  /** What the primary claims at this point of the stream, and so what its successor inherits. */
  record Claimed(Claim claim) implements ShardRecord {
    @Override
    public String text() {
      return "CLAIM/" + claim.epoch() + "/" + claim.slots();
    }
  }

  /** The primary may take this epoch once its in-sync replicas have adopted it. */
  record Epoch(long epoch) implements ShardRecord {
    @Override
    public String text() {
      return "EPOCH/" + epoch;
    }
  }
}
