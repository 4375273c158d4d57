package io.baton.transfer;

import static java.util.Objects.requireNonNullElse;

import io.baton.protocol.SlotSet;
import java.util.HashMap;
import java.util.Map;

/**
 * Which follower may write each slot of the source to the target. The streams of two shards have no
 * known order, so a slot passes to its next follower only when the last one has let go of it.
 */
final class SlotClaims {
  private final Map<ShardFollower, SlotSet> assigned = new HashMap<>();
  private final Map<ShardFollower, SlotSet> held = new HashMap<>();

  /** The slots of which the target may have keys from the source. */
  private SlotSet used = SlotSet.EMPTY;

  synchronized void assign(ShardFollower follower, SlotSet slots) {
    assigned.put(follower, slots);
  }

  /** Takes away all but these, until they are assigned again. */
  synchronized void restrict(ShardFollower follower, SlotSet slots) {
    assigned.computeIfPresent(follower, (_, old) -> old.intersection(slots));
  }

  /**
   * The slots that a follower may write until it asks again. It must have no write on its way. Its
   * new slots come all at once, so that one snapshot brings them.
   */
  synchronized SlotSet hold(ShardFollower follower) {
    SlotSet wanted = assigned.getOrDefault(follower, SlotSet.EMPTY);
    SlotSet before = requireNonNullElse(held.remove(follower), SlotSet.EMPTY);
    SlotSet now =
        held.values().stream().anyMatch(wanted::intersects) ? before.intersection(wanted) : wanted;
    held.put(follower, now);
    return now;
  }

  synchronized void leave(ShardFollower follower) {
    assigned.remove(follower);
    held.remove(follower);
  }

  synchronized SlotSet usedAmong(SlotSet slots) {
    return used.intersection(slots);
  }

  synchronized void setUsed(SlotSet slots, boolean isUsed) {
    used = isUsed ? used.union(slots) : used.minus(slots);
  }
}
