package io.baton.node.command.stream;

import static java.util.Objects.requireNonNull;

import io.baton.node.call.Call;
import io.baton.node.data.Propagation;
import io.baton.store.Store;
import io.baton.store.Threshold;
import io.baton.store.bytes.Slice;
import io.baton.store.stream.IdempotentIds;
import io.baton.store.stream.IdempotentIds.Limits;
import io.baton.store.stream.IdempotentIds.Memo;
import io.baton.store.stream.StreamId;
import io.baton.store.stream.StreamValue;
import org.jspecify.annotations.Nullable;

/**
 * One command's dealings with a stream's {@link IdempotentIds}. They are replicated as changes to
 * the reserved group, which the caller makes atomic.
 */
final class Idempotence {
  /** Each new ID removes up to so many whose time has passed, so those cannot pile up. */
  private static final int EXPIRED_PER_ADDITION = 4;

  private final Call call;
  private final StreamValue stream;
  private @Nullable IdempotentIds ids;
  private Limits limits;

  Idempotence(Call call, StreamValue stream) {
    this.call = call;
    this.stream = stream;
    ids = stream.groups().idempotentIds();
    Store store = call.database().keyspace().store();
    limits =
        ids != null
            ? ids.limits()
            : new Limits(
                store.threshold(Threshold.STREAM_IDEMPOTENCE_SECONDS),
                store.threshold(Threshold.STREAM_IDS_PER_PRODUCER));
  }

  Limits limits() {
    return limits;
  }

  /** The entry that a producer has given this ID, unless that was too long ago. */
  @Nullable StreamId find(Slice producer, Slice idempotentId) {
    Memo memo = ids == null ? null : ids.find(producer, idempotentId);
    return memo == null || isExpired(memo) ? null : memo.entry();
  }

  void countDuplicate() {
    requireNonNull(ids).addToCounts(0, 1);
  }

  void remember(Memo memo) {
    IdempotentIds known = ids != null ? ids : reset(limits);
    Memo replaced = known.find(memo.producer(), memo.idempotentId());
    if (replaced != null) {
      forget(known, replaced);
    }
    for (int i = 0; i < EXPIRED_PER_ADDITION; i++) {
      Memo oldest = known.oldest();
      if (oldest == null || !isExpired(oldest)) {
        break;
      }
      forget(known, oldest);
    }
    if (known.countOf(memo.producer()) >= limits.perProducer()) {
      forget(known, requireNonNull(known.oldestOf(memo.producer())));
    }
    known.add(memo);
    known.addToCounts(1, 0);
    effect("CREATECONSUMER").add(memo.spell()).emit();
  }

  /** Forgets all IDs, and sets the limits. */
  IdempotentIds reset(Limits wanted) {
    IdempotentIds.Counts counts = ids == null ? new IdempotentIds.Counts(0, 0) : ids.counts();
    if (ids != null) {
      effect("DESTROY").emit();
    }
    IdempotentIds fresh = stream.groups().resetIdempotentIds(wanted);
    fresh.addToCounts(counts.added(), counts.duplicates());
    effect("CREATE").add(StreamIds.spell(StreamId.MAX)).emit();
    effect("CREATECONSUMER").add(wanted.spell()).emit();
    ids = fresh;
    limits = wanted;
    return fresh;
  }

  private boolean isExpired(Memo memo) {
    return limits.oldestAt(call.now()).isAfter(memo.entry());
  }

  private void forget(IdempotentIds known, Memo memo) {
    known.remove(memo);
    effect("DELCONSUMER").add(memo.spell()).emit();
  }

  private Propagation.Builder effect(String subcommand) {
    return call.replicateAs("XGROUP").add(subcommand).add(call.key(1)).add(IdempotentIds.GROUP);
  }
}
