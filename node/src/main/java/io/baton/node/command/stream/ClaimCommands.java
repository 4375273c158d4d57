package io.baton.node.command.stream;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.call.Replies;
import io.baton.node.command.Options;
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

    long deliveriesAfter(long before) {
      return deliveries >= 0 ? deliveries : justIds ? before : before + 1;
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
      List<StreamId> ids = leadingIds(call, 5);
      readOptions(call, new Options(call, 5 + ids.size()), terms);
      List<Long> claimed = new ArrayList<>();
      try (Delivery delivery = new Delivery(call, 1, stream, group, CONSUMER)) {
        if (terms.lastId.isAfter(group.lastId())) {
          delivery.moveGroup(terms.lastId, group.entriesRead());
        }
        for (StreamId id : ids) {
          long rank = stream.entries().rankOf(id);
          Pending entry = delivery.pending().find(id);
          if (rank < 0 && entry != null) {
            delivery.forget(id);
          } else if (rank >= 0 && (entry == null ? terms.force : isIdle(call, entry, terms))) {
            long before = entry == null ? 1 : entry.deliveries();
            delivery.assign(id, terms.time, terms.deliveriesAfter(before));
            claimed.add(rank);
          }
        }
        delivery.finish(!claimed.isEmpty());
      }
      writeClaimed(call.reply(), stream.entries(), claimed, terms);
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
    try (StreamValue stream = Streams.edit(call, 1)) {
      Group group = Streams.groupAfterKey(call, stream);
      Sweep sweep = Sweep.plan(call, stream, group, start, count, terms);
      try (Delivery delivery = new Delivery(call, 1, stream, group, CONSUMER)) {
        sweep.deleted().forEach(delivery::forget);
        for (Pending entry : sweep.idle()) {
          delivery.assign(entry.id(), terms.time, terms.deliveriesAfter(entry.deliveries()));
        }
        delivery.finish(!sweep.idle().isEmpty());
      }
      Replies reply = call.reply();
      reply.array(3);
      Streams.writeId(reply, sweep.next());
      writeClaimed(reply, stream.entries(), sweep.ranks(), terms);
      reply.array(sweep.deleted().size());
      sweep.deleted().forEach(id -> Streams.writeId(reply, id));
    }
  }

  /**
   * What one XAUTOCLAIM finds.
   *
   * @param ranks those of the idle entries in the stream
   * @param next where to go on, or zero at the end
   */
  private record Sweep(
      List<Pending> idle, List<Long> ranks, List<StreamId> deleted, StreamId next) {
    static Sweep plan(
        Call call, StreamValue stream, Group group, StreamId start, long count, Terms terms) {
      List<Pending> idle = new ArrayList<>();
      List<Long> ranks = new ArrayList<>();
      List<StreamId> deleted = new ArrayList<>();
      PendingEntries.Run run = stream.groups().pending(group).from(start);
      long end = Math.min(run.size(), LOOKS_PER_ENTRY * count);
      long at = 0;
      for (; at < end && idle.size() + deleted.size() < count; at++) {
        Pending entry = run.get(at);
        long rank = stream.entries().rankOf(entry.id());
        if (rank < 0) {
          deleted.add(entry.id());
        } else if (isIdle(call, entry, terms)) {
          idle.add(entry);
          ranks.add(rank);
        }
      }
      return new Sweep(idle, ranks, deleted, at < run.size() ? run.idAt(at) : StreamId.ZERO);
    }
  }

  private static boolean isIdle(Call call, Pending entry, Terms terms) {
    return entry.idleMillis(call.now()) >= terms.minIdle;
  }

  private static void writeClaimed(
      Replies reply, StreamEntries entries, List<Long> ranks, Terms terms) {
    reply.array(ranks.size());
    for (long rank : ranks) {
      if (terms.justIds) {
        Streams.writeId(reply, entries.idAt(rank));
      } else {
        Streams.writeEntry(reply, entries, rank);
      }
    }
  }
}
