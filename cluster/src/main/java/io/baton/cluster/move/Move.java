package io.baton.cluster.move;

import io.baton.cluster.model.NodeId;
import io.baton.protocol.SlotSet;
import java.util.regex.Pattern;

/**
 * A job that moves slots from one primary's shard to another's, all or nothing.
 *
 * @param id never used for a second job
 */
public record Move(String id, NodeId source, NodeId target, SlotSet slots) {
  private static final Pattern ID = Pattern.compile("[\\w-]{1,64}");

  public Move {
    if (!ID.matcher(id).matches()) {
      throw new IllegalArgumentException("a job's name is 1 to 64 letters, digits, - and _");
    }
    if (slots.isEmpty() || source.equals(target)) {
      throw new IllegalArgumentException("a job needs slots and two different nodes");
    }
  }

  /** The part that a shard plays. */
  public enum Side {
    SOURCE,
    TARGET
  }
}
