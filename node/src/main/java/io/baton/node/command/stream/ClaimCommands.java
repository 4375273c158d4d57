package io.baton.node.command.stream;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.call.Replies;
import io.baton.node.command.Options;
import io.baton.store.scratch.ScratchLongs;
import io.baton.store.stream.PendingEntries;
import io.baton.store.stream.PendingEntries.Pending;
import io.baton.store.stream.StreamEntries;
import io.baton.store.stream.StreamGroups.Group;
import io.baton.store.stream.StreamId;
import io.baton.store.stream.StreamValue;
import java.util.ArrayList;
import java.util.List;

/** Passing pending entries from one consumer to another. */
public final class ClaimCommands {
  private static final int CONSUMER = 3;
  private static final int BYTES_PER_ID = 56;
  private static final long DEFAULT_COUNT = 100;
  private static final long MAX_COUNT = Long.MAX_VALUE / 16;

  /** XAUTOCLAIM looks at this many pending entries for each that it is asked for. */
  private static final long LOOKS_PER_ENTRY = 10;

  private ClaimCommands() {}

  /** How entries are claimed. */
  private static final class Terms {
    final long minIdle;
    long time;
    long deliveries = -1;
    boolean force;
    boolean justIds;
    StreamId lastId = StreamId.ZERO;

    Terms(Call call, String command) {
      minIdle = call.integer(4, "ERR Invalid min-idle-time argument for " + command);
      time = call.now();
    }

    long deliveriesAfter(Pending before) {
      return deliveries >= 0 ? deliveries : justIds ? before.deliveries() : before.nextDeliveries();
    }
  }

  public static void addTo(Handlers handlers) {
    handlers.add("xclaim", ClaimCommands::claim).add("xautoclaim", ClaimCommands::claimIdle);
  }

  private static void claim(Call call) {
    Streams.findToWrite(call, 1);
    try (StreamValue stream = Streams.edit(call, 1)) {
      Group group = Streams.groupAfterKey(call, stream);
      Terms terms = new Terms(call, "XCLAIM");
      call.requireHeapPerArgument(BYTES_PER_ID);
      List<StreamId> ids = leadingIds(call, 5);
      readOptions(call, new Options(call, 5 + ids.size()), terms);
      List<Long> claimed = new ArrayList<>();
      try (Delivery delivery =
          new Delivery(call, 1, stream, group, Streams.consumerName(call, CONSUMER))) {
        if (terms.lastId.isAfter(group.lastId())) {
          delivery.moveGroup(terms.lastId, group.entriesRead());
        }
        for (StreamId id : ids) {
          long rank = stream.entries().rankOf(id);
          Pending entry = delivery.pending().find(id);
          // A replicated XNACK also releases an entry that the stream no longer has.
          if (rank < 0 && delivery.consumer().isReserved() && entry != null) {
            delivery.assign(id, terms.time, terms.deliveriesAfter(entry));
          } else if (rank < 0 && entry != null) {
            delivery.forget(id);
          } else if (rank >= 0
              && (entry == null ? terms.force : isIdle(call, delivery.pending(), entry, terms))) {
            Pending before = entry == null ? new Pending(id, PendingEntries.NOBODY, 0, 1) : entry;
            delivery.assign(id, terms.time, terms.deliveriesAfter(before));
            claimed.add(rank);
          }
        }

        delivery.finish(!claimed.isEmpty());
      }
      // An entry may now be idle sooner than a blocked XREADGROUP CLAIM expects.
      call.database().readied(call.key(1));
      call.reply().array(claimed.size());
      claimed.forEach(rank -> writeClaimed(call.reply(), stream.entries(), rank, terms));
    }
  }

  private static List<StreamId> leadingIds(Call call, int first) {
    List<StreamId> ids = new ArrayList<>();
    for (int position = first; position < call.count(); position++) {
      StreamId id = StreamIds.exactOrNull(call, position);
      if (id == null) {
        break;
      }
      ids.add(id);
    }
    return ids;
  }

  private static void readOptions(Call call, Options options, Terms terms) {
    while (options.hasNext()) {
      if (options.take("FORCE")) {
        terms.force = true;
      } else if (options.take("JUSTID")) {
        terms.justIds = true;
      } else if (options.take("IDLE", 1)) {
        terms.time = call.now() - optionValue(call, options, "IDLE");
      } else if (options.take("TIME", 1)) {
        terms.time = optionValue(call, options, "TIME");
      } else if (options.take("RETRYCOUNT", 1)) {
        terms.deliveries = optionValue(call, options, "RETRYCOUNT");
      } else if (options.take("LASTID", 1)) {
        terms.lastId = StreamIds.exact(call, options.next());
      } else {
        throw new CommandException("ERR Unrecognized XCLAIM option '" + options.nextText() + "'");
      }
    }
    // A primary's time counts even if this node's clock is behind.
    if (terms.time < 0 || (terms.time > call.now() && !call.isReplayed())) {
      terms.time = call.now();
    }
  }

  private static long optionValue(Call call, Options options, String option) {
    return call.integer(options.next(), "ERR Invalid " + option + " option argument for XCLAIM");
  }

  private static void claimIdle(Call call) {
    Terms terms = new Terms(call, "XAUTOCLAIM");
    StreamId start = StreamIds.rangeStart(call, 5);
    long count = DEFAULT_COUNT;
    for (Options options = new Options(call, 6); options.hasNext(); ) {
      if (options.take("COUNT", 1)) {
        count = call.integer(options.next(), 1, MAX_COUNT, "ERR COUNT must be > 0");
      } else if (options.take("JUSTID")) {
        terms.justIds = true;
      } else {
        throw CommandException.syntax();
      }
    }
    Streams.findToWrite(call, 1);
    try (StreamValue stream = Streams.edit(call, 1);
        Sweep sweep = new Sweep(call, stream, terms)) {
      Group group = Streams.groupAfterKey(call, stream);
      StreamId next = sweep.plan(group, start, count);
      try (Delivery delivery =
          new Delivery(call, 1, stream, group, Streams.consumerName(call, CONSUMER))) {
        sweep.carryOut(delivery);
      }
      call.reply().array(3);
      Streams.writeId(call.reply(), next);
      sweep.writeOutcome(call.reply());
    }
  }

  /** What one XAUTOCLAIM finds. */
  private static final class Sweep implements AutoCloseable {
    private final Call call;
    private final StreamValue stream;
    private final Terms terms;

    // For each idle entry, its rank in the stream and its new count of deliveries.
    private final ScratchLongs ranks;
    private final ScratchLongs deliveries;
    private final IdList deleted;

    Sweep(Call call, StreamValue stream, Terms terms) {
      this.call = call;
      this.stream = stream;
      this.terms = terms;
      ranks = new ScratchLongs(call.database().keyspace().store());
      deliveries = new ScratchLongs(call.database().keyspace().store());
      deleted = new IdList(call);
    }

    /** Returns where to go on, or zero at the end. */
    StreamId plan(Group group, StreamId start, long count) {
      PendingEntries pending = stream.groups().pending(group);
      PendingEntries.Run run = pending.from(start);
      long end = Math.min(run.size(), LOOKS_PER_ENTRY * count);
      long at = 0;
      for (; at < end && ranks.size() + deleted.size() < count; at++) {
        Pending entry = run.get(at);
        long rank = stream.entries().rankOf(entry.id());
        if (rank < 0) {
          deleted.add(entry.id());
        } else if (isIdle(call, pending, entry, terms)) {
          ranks.add(rank);
          deliveries.add(terms.deliveriesAfter(entry));
        }
      }
      return at < run.size() ? run.idAt(at) : StreamId.ZERO;
    }

    void carryOut(Delivery delivery) {
      for (long i = 0; i < deleted.size(); i++) {
        delivery.forget(deleted.get(i));
      }
      for (long i = 0; i < ranks.size(); i++) {
        delivery.assign(stream.entries().idAt(ranks.get(i)), terms.time, deliveries.get(i));
      }
      delivery.finish(ranks.size() > 0);
    }

    void writeOutcome(Replies reply) {
      reply.array(ranks.size());
      for (long i = 0; i < ranks.size(); i++) {
        writeClaimed(reply, stream.entries(), ranks.get(i), terms);
      }
      reply.array(deleted.size());
      for (long i = 0; i < deleted.size(); i++) {
        Streams.writeId(reply, deleted.get(i));
      }
    }

    @Override
    public void close() {
      ranks.close();
      deliveries.close();
      deleted.close();
    }
  }

  private static boolean isIdle(Call call, PendingEntries pending, Pending entry, Terms terms) {
    return pending.isIdle(entry, terms.minIdle, call.now());
  }

  private static void writeClaimed(Replies reply, StreamEntries entries, long rank, Terms terms) {
    if (terms.justIds) {
      Streams.writeId(reply, entries.idAt(rank));
    } else {
      Streams.writeEntry(reply, entries, rank);
    }
  }
}
