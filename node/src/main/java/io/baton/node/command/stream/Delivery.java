package io.baton.node.command.stream;

import io.baton.node.call.Call;
import io.baton.node.data.Event;
import io.baton.node.data.Propagation;
import io.baton.store.Key;
import io.baton.store.bytes.Slice;
import io.baton.store.stream.PendingEntries;
import io.baton.store.stream.PendingEntries.Pending;
import io.baton.store.stream.StreamConsumers;
import io.baton.store.stream.StreamConsumers.Consumer;
import io.baton.store.stream.StreamGroups;
import io.baton.store.stream.StreamGroups.Group;
import io.baton.store.stream.StreamId;
import io.baton.store.stream.StreamValue;
import java.util.ArrayList;
import java.util.List;

/**
 * One command's dealings with a consumer, which it creates if need be. They depend on the clock, so
 * they are replicated as their outcome: who holds which entry since when. That is one atomic
 * effect, which closing completes even if memory ran out midway.
 */
final class Delivery implements AutoCloseable {
  static final Event CONSUMER_CREATED = Event.stream("xgroup-createconsumer");

  /** Keeps one effect far below any limit on a request's size. */
  static final int MAX_IDS_PER_EFFECT = 1000;

  private final Call call;
  private final Key key;
  private final StreamGroups groups;
  private final PendingEntries pending;
  private final Consumer consumer;
  private final boolean consumerIsNew;
  private Group group;
  private boolean moved;

  /** Entries that differ only in their IDs, and have yet to be replicated. */
  private final List<Pending> assigned = new ArrayList<>();

  Delivery(Call call, int keyPosition, StreamValue stream, Group group, Slice name) {
    this.call = call;
    this.group = group;
    key = call.key(keyPosition);
    groups = stream.groups();
    pending = groups.pending(group);
    StreamConsumers consumers = groups.consumers(group);
    Consumer known = consumers.find(name);
    consumerIsNew = known == null;
    consumer = known != null ? known : consumers.create(name, call.now(), StreamConsumers.NEVER);
    call.session().propagation().beginAtomic();
    if (consumerIsNew) {
      groupEffect("CREATECONSUMER").add(consumer.name()).emit();
    }
  }

  Consumer consumer() {
    return consumer;
  }

  PendingEntries pending() {
    return pending;
  }

  /** Makes an entry of the stream pending for this consumer. */
  void assign(StreamId id, long time, long deliveries) {
    Pending entry = new Pending(id, consumer.number(), time, deliveries);
    pending.put(entry);
    if (!assigned.isEmpty()
        && (assigned.size() == MAX_IDS_PER_EFFECT
            || assigned.getFirst().deliveryTime() != time
            || assigned.getFirst().deliveries() != deliveries)) {
      emitClaims();
    }
    assigned.add(entry);
  }

  /** Drops a pending entry that the stream no longer has. */
  void forget(StreamId id) {
    pending.remove(id);
    call.replicateAs("XACK").add(key).add(group.name()).add(StreamIds.spell(id)).emit();
  }

  void moveGroup(StreamId lastId, long entriesRead) {
    group = groups.move(group, lastId, entriesRead);
    moved = true;
  }

  /** Notes that the consumer has been seen, and whether it got anything new. */
  void finish(boolean active) {
    groups
        .consumers(group)
        .setTimes(consumer, call.now(), active ? call.now() : consumer.activeTime());
  }

  @Override
  public void close() {
    if (!assigned.isEmpty()) {
      emitClaims();
    }
    if (moved) {
      Slice lastId = StreamIds.spell(group.lastId());
      groupEffect("SETID").add(lastId).add("ENTRIESREAD").add(group.entriesRead()).emit();
    }
    call.session().propagation().endAtomic();
    if (consumerIsNew && !consumer.isReserved()) {
      call.changed(key, CONSUMER_CREATED);
    }
  }

  private void emitClaims() {
    Pending first = assigned.getFirst();
    Propagation.Builder effect =
        call.replicateAs("XCLAIM").add(key).add(group.name()).add(consumer.name()).add(0);
    assigned.forEach(entry -> effect.add(StreamIds.spell(entry.id())));
    effect.add("TIME").add(first.deliveryTime()).add("RETRYCOUNT").add(first.deliveries());
    effect.add("FORCE").add("JUSTID").emit();
    assigned.clear();
  }

  private Propagation.Builder groupEffect(String subcommand) {
    return call.replicateAs("XGROUP").add(subcommand).add(key).add(group.name());
  }
}
