package io.baton.node.command.stream;

import io.baton.node.call.Call;
import io.baton.node.data.Propagation;
import io.baton.store.stream.PendingEntries;
import io.baton.store.stream.StreamGroups.Group;
import io.baton.store.stream.StreamId;
import io.baton.store.stream.StreamValue;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One command's removal of entries and of the groups' references to them. It is replicated as XACK,
 * XDEL and XTRIM, which any server takes. That is one atomic effect, which closing completes even
 * if memory ran out midway.
 */
final class Deletion implements AutoCloseable {
  /** For what is kept about each group. */
  private static final int BYTES_PER_GROUP = 512;

  private final Call call;
  private final StreamValue stream;
  private final Map<Long, Holder> holders = new LinkedHashMap<>();
  private final List<StreamId> unreplicated = new ArrayList<>();
  private long deleted;

  /** Every group has read up to here. */
  private StreamId readByAll = StreamId.MAX;

  /** A group, and the acknowledgements that have yet to be replicated for it. */
  private record Holder(Group group, PendingEntries pending, List<StreamId> unreplicated) {}

  /** With KEEPREF the other groups do not matter, and are not looked at. */
  Deletion(Call call, StreamValue stream, References references) {
    this.call = call;
    this.stream = stream;
    long groups = references == References.KEEPREF ? 0 : stream.groups().count();
    if (!call.isReplayed()) {
      call.database().keyspace().store().requireHeap(BYTES_PER_GROUP * groups);
    }
    for (long i = 0; i < groups; i++) {
      StreamId read = holderOf(stream.groups().at(i)).group.lastId();
      readByAll = readByAll.isAfter(read) ? read : readByAll;
    }
    call.session().propagation().beginAtomic();
  }

  /** How many entries have left the stream. */
  long count() {
    return deleted;
  }

  /** Returns whether the entry was pending in the group. */
  boolean acknowledge(Group group, StreamId id) {
    return acknowledge(holderOf(group), id);
  }

  void acknowledgeEverywhere(StreamId id) {
    holders.values().forEach(holder -> acknowledge(holder, id));
  }

  /** Whether some group has yet to read or to acknowledge an entry. */
  boolean isNeeded(StreamId id) {
    return id.isAfter(readByAll)
        || holders.values().stream().anyMatch(holder -> holder.pending.find(id) != null);
  }

  /** Returns whether the stream had the entry. */
  boolean delete(StreamId id) {
    boolean found = stream.delete(id);
    if (found) {
      deleted++;
      unreplicated.add(id);
      if (unreplicated.size() == Delivery.MAX_IDS_PER_EFFECT) {
        emitDeletes();
      }
    }
    return found;
  }

  /** Removes the oldest entries, which are then pending nowhere. */
  void trimWithReferences(long count) {
    if (count == 0) {
      return;
    }
    StreamId last = stream.entries().idAt(count - 1);
    for (Holder holder : holders.values()) {
      StreamId id = firstPending(holder, stream.firstId());
      for (;
          id != null && !id.isAfter(last);
          id = id.equals(last) ? null : firstPending(holder, id.next())) {
        if (stream.entries().rankOf(id) >= 0) {
          acknowledge(holder, id);
        }
      }
    }
    trim(count);
  }

  /**
   * Removes up to {@code most} of the oldest {@code among} entries, of those that no group needs.
   */
  void trimAcknowledged(long among, long most) {
    long end = Math.min(among, stream.entries().countUpTo(readByAll));
    long leading = Math.min(end, most);
    for (Holder holder : holders.values()) {
      StreamId pending = firstPending(holder, stream.firstId());
      leading =
          pending == null ? leading : Math.min(leading, stream.entries().countBefore(pending));
    }
    trim(leading);
    for (long rank = 0; rank < end - deleted && deleted < most; ) {
      StreamId id = stream.entries().idAt(rank);
      if (isNeeded(id)) {
        rank++;
      } else {
        delete(id);
      }
    }
  }

  @Override
  public void close() {
    holders.values().forEach(this::emitAcknowledgements);
    emitDeletes();
    call.session().propagation().endAtomic();
  }

  private void trim(long count) {
    if (count > 0) {
      stream.trim(count);
      deleted += count;
      call.replicateAs("XTRIM").add(call.key(1)).add("MAXLEN").add(stream.size()).emit();
    }
  }

  private Holder holderOf(Group group) {
    return holders.computeIfAbsent(
        group.number(), _ -> new Holder(group, stream.groups().pending(group), new ArrayList<>()));
  }

  private static @Nullable StreamId firstPending(Holder holder, StreamId from) {
    PendingEntries.Run run = holder.pending.from(from);
    return run.size() == 0 ? null : run.idAt(0);
  }

  private boolean acknowledge(Holder holder, StreamId id) {
    boolean found = holder.pending.remove(id);
    if (found) {
      holder.unreplicated.add(id);
      if (holder.unreplicated.size() * holders.size() >= Delivery.MAX_IDS_PER_EFFECT) {
        emitAcknowledgements(holder);
      }
    }
    return found;
  }

  private void emitAcknowledgements(Holder holder) {
    if (!holder.unreplicated.isEmpty()) {
      emit(call.replicateAs("XACK").add(call.key(1)).add(holder.group.name()), holder.unreplicated);
    }
  }

  private void emitDeletes() {
    if (!unreplicated.isEmpty()) {
      emit(call.replicateAs("XDEL").add(call.key(1)), unreplicated);
    }
  }

  private static void emit(Propagation.Builder effect, List<StreamId> ids) {
    ids.forEach(id -> effect.add(StreamIds.spell(id)));
    effect.emit();
    ids.clear();
  }
}
