package io.baton.node.command.stream;

import static java.util.Objects.requireNonNull;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.command.Options;
import io.baton.store.Threshold;
import io.baton.store.stream.StreamId;
import io.baton.store.stream.StreamValue;
import org.jspecify.annotations.Nullable;

/** The options with which XADD and XTRIM remove a stream's oldest entries. */
final class Trimming {
  private static final long ABSENT = -1;

  /** Unless LIMIT says otherwise, an approximate trim stops after this many full nodes. */
  private static final long DEFAULT_LIMIT_NODES = 100;

  private static final long LIMIT_FOR_UNLIMITED_NODES = 10_000;
  private static final long MAX_DEFAULT_LIMIT = 1_000_000;

  private long maxLength = ABSENT;
  private @Nullable StreamId minId;
  private boolean approximate;
  private long limit = ABSENT;
  private @Nullable References references;

  /** Takes the next option if it is about trimming, and says whether it was. */
  boolean take(Call call, Options options) {
    if (options.take("MAXLEN", 1)) {
      maxLength = nonNegative(call, threshold(options), "MAXLEN");
    } else if (options.take("MINID", 1)) {
      minId = StreamIds.exact(call, threshold(options));
    } else if (options.take("LIMIT", 1)) {
      limit = nonNegative(call, options.next(), "LIMIT");
    } else if (references == null) {
      references = References.take(options);
      return references != null;
    } else {
      return false;
    }
    return true;
  }

  /** Refuses options that do not go together. */
  void check(Call call, boolean required) {
    if (limit > 0 && !isAskedFor()) {
      throw syntax("LIMIT cannot be used without specifying a trimming strategy");
    }
    if (required && !isAskedFor()) {
      throw syntax("XTRIM must be called with a trimming strategy");
    }
    // A Valkey primary makes a trim exact for its replicas, but leaves the LIMIT in.
    if (limit != ABSENT && !approximate && !call.isReplayed()) {
      throw syntax("LIMIT cannot be used without the special ~ option");
    }
  }

  /** Whether it concerns the groups, and so takes {@link #applyWithGroups}. */
  boolean concernsGroups() {
    return isAskedFor() && references != null && references != References.KEEPREF;
  }

  /** Returns the number of entries removed. An approximate trim removes only whole nodes. */
  long apply(Call call, StreamValue stream) {
    long excess = excessOf(stream);
    if (approximate && excess > 0) {
      excess = stream.inWholeNodes(allowed(call, excess));
    }
    stream.trim(excess);
    return excess;
  }

  /** The same, and replicates what it does. It goes entry by entry, so nodes do not matter. */
  long applyWithGroups(Call call, StreamValue stream) {
    long excess = excessOf(stream);
    if (excess == 0) {
      return 0;
    }
    long most = approximate ? allowed(call, excess) : excess;
    try (Deletion deletion = new Deletion(call, stream, requireNonNull(references))) {
      if (references == References.DELREF) {
        deletion.trimWithReferences(most);
      } else {
        deletion.trimAcknowledged(minId != null ? excess : stream.size(), most);
      }
      return deletion.count();
    }
  }

  private long excessOf(StreamValue stream) {
    return minId != null
        ? stream.entries().countBefore(minId)
        : maxLength == ABSENT ? 0 : Math.max(stream.size() - maxLength, 0);
  }

  private long allowed(Call call, long excess) {
    long nodeEntries = call.database().keyspace().store().threshold(Threshold.STREAM_NODE_ENTRIES);
    return Streams.upTo(limit == ABSENT ? defaultLimit(nodeEntries) : limit, excess);
  }

  private static long defaultLimit(long nodeEntries) {
    return nodeEntries == 0
        ? LIMIT_FOR_UNLIMITED_NODES
        : DEFAULT_LIMIT_NODES * Math.min(nodeEntries, MAX_DEFAULT_LIMIT / DEFAULT_LIMIT_NODES);
  }

  private boolean isAskedFor() {
    return maxLength != ABSENT || minId != null;
  }

  /** Passes the sign that may come before a threshold, and returns the threshold's position. */
  private int threshold(Options options) {
    if (isAskedFor()) {
      throw syntax("MAXLEN and MINID options at the same time are not compatible");
    }
    approximate = options.take("~", 1);
    if (!approximate) {
      options.take("=", 1);
    }
    return options.next();
  }

  private static long nonNegative(Call call, int position, String option) {
    long value = call.integer(position);
    if (value < 0) {
      throw new CommandException("ERR The " + option + " argument must be >= 0.");
    }
    return value;
  }

  static CommandException syntax(String detail) {
    return new CommandException("ERR syntax error, " + detail);
  }
}
