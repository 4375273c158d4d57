package io.baton.proxy.session;

import io.baton.protocol.resp.Reply;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One topic of one client. To change node it subscribes to the new one first, listens to both for a
 * moment, and passes on once what both deliver.
 */
final class Subscription {
  final Topic topic;
  final int slot;

  /** Where it is subscribed, if anywhere. */
  @Nullable SubscriberConnection source;

  /** Where it is about to be. */
  @Nullable SubscriberConnection next;

  /** Whether {@link #source} has answered since {@link #next} did, so that no gap lies between. */
  private boolean overlaps;

  /** For each message, how many more copies {@link #source} has delivered than {@link #next}. */
  private final Map<List<Reply>, Integer> lead = new HashMap<>();

  /** What {@link #source} delivered before the overlap, and {@link #next} may never. */
  private Set<List<Reply>> early = Set.of();

  Subscription(Topic topic, int slot) {
    this.slot = slot;
    this.topic = topic;
  }

  /** Whether a message is news to the client. */
  boolean admits(SubscriberConnection from, List<Reply> push) {
    if (!from.equals(source) && !from.equals(next)) {
      return false;
    }
    if ((source == null || next == null) && (lead.isEmpty() || !lead.containsKey(push))) {
      return true;
    }
    int step = from.equals(source) ? 1 : -1;
    Integer balance =
        lead.merge(push, step, (old, change) -> old + change == 0 ? null : old + change);
    return balance != null && Integer.signum(balance) == step;
  }

  void beginOverlap() {
    overlaps = true;
    early = Set.copyOf(lead.keySet());
  }

  /** Whether losing this connection leaves a gap in its messages. */
  boolean dependsOn(SubscriberConnection connection) {
    return source == null
        ? overlaps && connection.equals(next)
        : connection.equals(source) && !overlaps;
  }

  /** Goes on without a connection. */
  void drop(SubscriberConnection connection) {
    if (connection.equals(next)) {
      settleOn(source);
    } else if (connection.equals(source)) {
      source = null;
      keepWhatNextOwes();
    }
  }

  /**
   * Ends a change of node, on this connection or on none. If that one lags, what the client has
   * from the other stays noted until it comes.
   */
  void settleOn(@Nullable SubscriberConnection kept) {
    if (kept != null && kept.equals(next)) {
      keepWhatNextOwes();
      lead.replaceAll((_, balance) -> -balance);
    } else {
      lead.values().removeIf(balance -> kept == null || balance > 0);
    }
    source = kept;
    next = null;
    overlaps = false;
    early = Set.of();
  }

  private void keepWhatNextOwes() {
    lead.entrySet().removeIf(entry -> entry.getValue() < 0 || early.contains(entry.getKey()));
  }
}
