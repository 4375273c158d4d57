package io.baton.proxy.session;

import io.baton.protocol.resp.Reply;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One topic of one client. To change node it subscribes to the new one first, listens to both for a
 * moment, and passes on once what both deliver.
 */
final class Subscription {
  final Topic topic;

  /** Where it is subscribed, if anywhere. */
  @Nullable SubscriberConnection source;

  /** Where it is about to be. */
  @Nullable SubscriberConnection next;

  /** For each message, how many more copies {@link #source} has delivered than {@link #next}. */
  private final Map<List<Reply>, Integer> lead = new HashMap<>();

  Subscription(Topic topic) {
    this.topic = topic;
  }

  /** Whether a message is news to the client. */
  boolean admits(SubscriberConnection from, List<Reply> push) {
    if (next == null || source == null) {
      return from.equals(source) || from.equals(next);
    }
    if (!from.equals(source) && !from.equals(next)) {
      return false;
    }
    int step = from.equals(source) ? 1 : -1;
    Integer balance =
        lead.merge(push, step, (old, change) -> old + change == 0 ? null : old + change);
    return balance != null && Integer.signum(balance) == step;
  }

  /** Ends a change of node, on this connection or on none. */
  void settleOn(@Nullable SubscriberConnection kept) {
    source = kept;
    next = null;
    lead.clear();
  }
}
