package io.baton.node.command.stream;

import io.baton.node.call.Call;
import io.baton.node.call.Handlers;
import io.baton.node.call.Replies;
import io.baton.store.bytes.Slice;
import io.baton.store.stream.IdempotentIds;
import io.baton.store.stream.PendingEntries;
import io.baton.store.stream.PendingEntries.Pending;
import io.baton.store.stream.StreamConsumers;
import io.baton.store.stream.StreamConsumers.Consumer;
import io.baton.store.stream.StreamGroups;
import io.baton.store.stream.StreamGroups.Group;
import io.baton.store.stream.StreamId;
import io.baton.store.stream.StreamProgress;
import io.baton.store.stream.StreamValue;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** XINFO, which describes a stream, its groups and their consumers. */
public final class StreamInfoCommands {
  private static final long DEFAULT_COUNT = 10;

  private final Replies reply;
  private final StreamValue stream;
  private final StreamGroups groups;
  private final @Nullable IdempotentIds idempotentIds;
  private final long now;

  private StreamInfoCommands(Call call) {
    StreamValue found = Streams.read(call, 2);
    if (found == null) {
      throw Streams.noSuchKey();
    }
    reply = call.reply();
    stream = found;
    groups = found.groups();
    idempotentIds = groups.idempotentIds();
    now = call.now();
  }

  public static void addTo(Handlers handlers) {
    handlers
        .addContainer("xinfo")
        .add("xinfo|stream", call -> new StreamInfoCommands(call).stream(call))
        .add("xinfo|groups", call -> new StreamInfoCommands(call).groups())
        .add("xinfo|consumers", call -> new StreamInfoCommands(call).consumers(call));
  }

  private void stream(Call call) {
    if (call.count() == 3) {
      summary();
    } else if (call.count() == 4 && call.is(3, "FULL")) {
      full(DEFAULT_COUNT);
    } else if (call.count() == 6 && call.is(3, "FULL") && call.is(4, "COUNT")) {
      long count = call.integer(5);
      full(count < 0 ? DEFAULT_COUNT : count);
    } else {
      throw Streams.subcommandSyntax(call, "XINFO");
    }
  }

  private void groups() {
    writeEachGroup(
        group -> {
          beginNamed(6, group.name());
          reply.field("consumers", consumerCount(group));
          reply.field("pending", groups.pending(group).all().size());
          progress(group);
        });
  }

  private long groupCount() {
    return groups.count() - (idempotentIds == null ? 0 : 1);
  }

  private void writeEachGroup(java.util.function.Consumer<Group> writer) {
    reply.array(groupCount());
    LongStream.range(0, groups.count())
        .mapToObj(groups::at)
        .filter(group -> !group.isReserved())
        .forEach(writer);
  }

  private long consumerCount(Group group) {
    StreamConsumers consumers = groups.consumers(group);
    return consumers.all().size() - (consumers.find(StreamConsumers.RELEASED) == null ? 0L : 1L);
  }

  private void writeEachConsumer(Group group, java.util.function.Consumer<Consumer> writer) {
    reply.array(consumerCount(group));
    groups.consumers(group).all().stream().filter(each -> !each.isReserved()).forEach(writer);
  }

  private void consumers(Call call) {
    Group group = Streams.groupOfSubcommand(call, stream);
    writeEachConsumer(
        group,
        consumer -> {
          long active = consumer.activeTime();
          beginNamed(4, consumer.name());
          reply.field("pending", groups.pending(group).allOf(consumer).size());
          reply.field("idle", Math.max(call.now() - consumer.seenTime(), 0));
          reply.field("inactive", active == StreamConsumers.NEVER ? -1 : call.now() - active);
        });
  }

  private void summary() {
    beginStream(10);
    reply.field("groups", groupCount());
    entryOrNil("first-entry", 0);
    entryOrNil("last-entry", stream.size() - 1);
  }

  /** Of entries and of each list of pending ones it gives this many, or all for zero. */
  private void full(long count) {
    beginStream(9);
    reply.bulk("entries");
    Streams.writeEntries(reply, stream.entries(), 0, Streams.upTo(count, stream.size()));
    reply.bulk("groups");
    writeEachGroup(group -> fullGroup(group, count));
  }

  private void fullGroup(Group group, long count) {
    StreamConsumers consumers = groups.consumers(group);
    PendingEntries pending = groups.pending(group);
    Consumer holder = consumers.find(StreamConsumers.RELEASED);
    long released = holder == null ? 0 : pending.allOf(holder).size();
    beginNamed(released == 0 ? 7 : 8, group.name());
    progress(group);
    reply.field("pel-count", pending.all().size());
    if (released > 0) {
      reply.field("nacked-count", released);
    }
    pending(pending, pending.all(), count, consumers);
    reply.bulk("consumers");
    writeEachConsumer(
        group,
        consumer -> {
          beginNamed(5, consumer.name());
          reply.field("seen-time", consumer.seenTime());
          reply.field("active-time", consumer.activeTime());
          reply.field("pel-count", pending.allOf(consumer).size());
          pending(pending, pending.allOf(consumer), count, null);
        });
  }

  /** With {@code owners}, each entry names its consumer. */
  private void pending(
      PendingEntries all, PendingEntries.Run run, long count, @Nullable StreamConsumers owners) {
    long shown = Streams.upTo(count, run.size());

    reply.bulk("pending");
    reply.array(shown);
    for (long i = 0; i < shown; i++) {
      Pending entry = run.get(i);
      boolean released = all.isReleased(entry);
      reply.array(owners == null ? 3 : 4);
      Streams.writeId(reply, entry.id());
      if (owners != null) {
        reply.bulk(released ? Slice.EMPTY : owners.nameOf(entry.owner()));
      }
      reply.integer(released ? 0 : entry.deliveryTime());
      reply.integer(entry.deliveries());
    }
  }

  private void beginStream(int fields) {
    long nodes = stream.entries().nodeCount();
    reply.map(fields + (idempotentIds == null ? 0 : 6));
    reply.field("length", stream.size());
    // There is no radix tree. These are the figures of one with a root above the stream's nodes.
    reply.field("radix-tree-keys", nodes);
    reply.field("radix-tree-nodes", nodes + 1);
    idField("last-generated-id", stream.lastId());
    idField("max-deleted-entry-id", stream.maxDeletedId());
    reply.field("entries-added", stream.entriesAdded());
    idField("recorded-first-entry-id", stream.firstId());
    if (idempotentIds != null) {
      idempotence(idempotentIds);
    }
  }

  private void idempotence(IdempotentIds ids) {
    IdempotentIds.Limits limits = ids.limits();
    reply.field("idmp-duration", limits.seconds());
    reply.field("idmp-maxsize", limits.perProducer());
    reply.field("pids-tracked", ids.producersFrom(limits.oldestAt(now)));
    reply.field("iids-tracked", ids.countFrom(limits.oldestAt(now)));
    reply.field("iids-added", ids.counts().added());
    reply.field("iids-duplicates", ids.counts().duplicates());
  }

  private void beginNamed(int fields, Slice name) {
    reply.map(fields);
    reply.bulk("name");
    reply.bulk(name);
  }

  private void progress(Group group) {
    long read = group.entriesRead();
    idField("last-delivered-id", group.lastId());
    numberOrNil("entries-read", read == StreamGroups.UNKNOWN ? null : Long.valueOf(read));
    numberOrNil("lag", StreamProgress.of(stream).lagOf(group));
  }

  private void entryOrNil(String name, long rank) {
    reply.bulk(name);
    if (stream.size() == 0) {
      reply.nil();
    } else {
      Streams.writeEntry(reply, stream.entries(), rank);
    }
  }

  private void numberOrNil(String name, @Nullable Long value) {
    reply.bulk(name);
    if (value == null) {
      reply.nil();
    } else {
      reply.integer(value);
    }
  }

  private void idField(String name, StreamId id) {
    reply.bulk(name);
    Streams.writeId(reply, id);
  }
}
