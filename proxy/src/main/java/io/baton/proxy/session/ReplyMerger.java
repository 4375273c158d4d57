package io.baton.proxy.session;

import io.baton.protocol.command.ProxyPolicy.Merge;
import io.baton.protocol.resp.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongBinaryOperator;
import java.util.random.RandomGenerator;

/** Makes one reply of several nodes' replies, none of which is an error. */
final class ReplyMerger {
  private ReplyMerger() {}

  static Reply merge(Merge merge, List<Reply> replies, RandomGenerator random) {
    return switch (merge) {
      case FIRST -> replies.getFirst();
      case SUM -> new Reply.Int(replies.stream().mapToLong(Reply::asLong).sum());
      case CONCATENATE -> concatenation(replies);
      case RANDOM -> anyKey(replies, random);
      case MIN_BY_ELEMENT -> byElement(replies, Math::min);
      case SUM_BY_ELEMENT -> byElement(replies, Long::sum);
    };
  }

  private static Reply concatenation(List<Reply> replies) {
    return new Reply.Aggregate(
        '*', replies.stream().flatMap(reply -> reply.asList().stream()).toList());
  }

  private static Reply anyKey(List<Reply> replies, RandomGenerator random) {
    List<Reply> keys = replies.stream().filter(reply -> !(reply instanceof Reply.Nil)).toList();
    return keys.isEmpty() ? new Reply.Nil() : keys.get(random.nextInt(keys.size()));
  }

  /** Merges the integers of equally long lists. Their other elements are the same in all. */
  private static Reply byElement(List<Reply> replies, LongBinaryOperator merger) {
    List<Reply> merged = new ArrayList<>(replies.getFirst().asList());
    for (Reply other : replies.subList(1, replies.size())) {
      for (int i = 0; i < merged.size(); i++) {
        if (merged.get(i) instanceof Reply.Int(long value)) {
          merged.set(i, new Reply.Int(merger.applyAsLong(value, other.asList().get(i).asLong())));
        }
      }
    }
    return new Reply.Aggregate('*', merged);
  }
}
