package io.baton.node.command.stream;

import static java.util.Objects.requireNonNull;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.call.Replies;
import io.baton.store.bytes.Slice;
import io.baton.store.stream.PendingEntries;
import io.baton.store.stream.PendingEntries.Pending;
import io.baton.store.stream.StreamConsumers;
import io.baton.store.stream.StreamConsumers.Consumer;
import io.baton.store.stream.StreamGroups;
import io.baton.store.stream.StreamGroups.Group;
import io.baton.store.stream.StreamId;
import io.baton.store.stream.StreamValue;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Acknowledging and listing the entries that a group has delivered. */
public final class PendingCommands {
  private PendingCommands() {}

  public static void addTo(Handlers handlers) {
    handlers
        .add("xack", PendingCommands::acknowledge)
        .add("xnack", Release::run)
        .add("xpending", PendingCommands::pending);
  }

  private static void acknowledge(Call call) {
    Streams.findToWrite(call, 1);
    int done = 0;
    int acknowledged = 0;
    try (StreamValue stream = Streams.edit(call, 1)) {
      Group group = Streams.findGroup(call, stream, 2);
      if (group != null) {
        PendingEntries pending = stream.groups().pending(group);
        for (List<StreamId> ids = StreamIds.exactFrom(call, 3); done < ids.size(); done++) {
          acknowledged += pending.remove(ids.get(done)) ? 1 : 0;
        }
      }
    } finally {
      if (acknowledged > 0) {
        call.replicateUpTo(3 + done);
      }
    }
    call.reply().integer(acknowledged);
  }

  private static void pending(Call call) {
    if (call.count() == 3) {
      summarize(call);
      return;
    }
    if (call.count() < 6 || call.count() > 9) {
      throw CommandException.syntax();
    }
    boolean onlyIdle = call.is(3, "IDLE");
    long minIdle = onlyIdle ? call.integer(4) : 0;
    int range = onlyIdle ? 5 : 3;
    if (call.count() < range + 3) {
      throw CommandException.syntax();
    }
    list(call, range, minIdle);
  }

  private static void summarize(Call call) {
    StreamValue stream = Streams.read(call, 1);
    Group group = Streams.groupAfterKey(call, stream);
    StreamGroups groups = requireNonNull(stream).groups();
    PendingEntries pending = groups.pending(group);
    PendingEntries.Run all = pending.all();
    Replies reply = call.reply();
    reply.array(4);
    reply.integer(all.size());
    if (all.size() == 0) {
      reply.nil();
      reply.nil();
      reply.nilArray();
      return;
    }
    Streams.writeId(reply, all.idAt(0));
    Streams.writeId(reply, all.idAt(all.size() - 1));
    List<Consumer> consumers = groups.consumers(group).all();
    reply.array(
        consumers.stream()
            .filter(consumer -> !consumer.isReserved() && pending.allOf(consumer).size() > 0)
            .count());
    for (Consumer consumer : consumers) {
      long owned = pending.allOf(consumer).size();
      if (owned > 0 && !consumer.isReserved()) {
        reply.array(2);
        reply.bulk(consumer.name());
        reply.bulk(owned);
      }
    }
  }

  /** The arguments at {@code range} are the start, the end, the count and perhaps a consumer. */
  private static void list(Call call, int range, long minIdle) {
    long count = call.integer(range + 2);
    StreamId start = StreamIds.rangeStart(call, range);
    StreamId end = StreamIds.rangeEnd(call, range + 1);
    StreamValue stream = Streams.read(call, 1);
    Group group = Streams.groupAfterKey(call, stream);
    StreamConsumers consumers = requireNonNull(stream).groups().consumers(group);
    PendingEntries pending = stream.groups().pending(group);
    boolean ofOne = call.count() > range + 3;
    Consumer owner = ofOne ? consumers.find(call.arg(range + 3)) : null;
    Replies reply = call.reply();
    if (ofOne && (owner == null || owner.isReserved())) {
      reply.array(0);
      return;
    }
    PendingEntries.Run run = owner == null ? pending.from(start) : pending.from(start, owner);
    // The entries are read twice, to count and to write them, so that none is kept.
    Supplier<Stream<Pending>> found =
        () ->
            LongStream.range(0, run.size())
                .mapToObj(run::get)
                .takeWhile(entry -> !entry.id().isAfter(end))
                .filter(entry -> pending.isIdle(entry, minIdle, call.now()))
                .limit(Math.max(count, 0));
    reply.array(found.get().count());
    found
        .get()
        .forEach(
            entry -> {
              reply.array(4);
              Streams.writeId(reply, entry.id());
              boolean released = pending.isReleased(entry);
              reply.bulk(released ? Slice.EMPTY : consumers.nameOf(entry.owner()));
              reply.integer(released ? -1 : entry.idleMillis(call.now()));
              reply.integer(entry.deliveries());
            });
  }
}
