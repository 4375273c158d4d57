package io.baton.node.command.stream;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.call.Replies;
import io.baton.node.command.Options;
import io.baton.node.data.Event;
import io.baton.node.data.Propagation;
import io.baton.store.bytes.Slice;
import io.baton.store.stream.IdempotentIds;
import io.baton.store.stream.StreamEntries;
import io.baton.store.stream.StreamId;
import io.baton.store.stream.StreamValue;
import java.util.List;

/** Adding, removing and listing a stream's entries. */
public final class StreamCommands {
  private static final Event ADDED = Event.stream("xadd");
  private static final Event TRIMMED = Event.stream("xtrim");
  static final Event DELETED = Event.stream("xdel");
  private static final Event ID_SET = Event.stream("xsetid");

  private StreamCommands() {}

  public static void addTo(Handlers handlers) {
    handlers
        .add("xadd", StreamCommands::add)
        .add("xtrim", StreamCommands::trim)
        .add("xdel", StreamCommands::delete)
        .add("xsetid", StreamCommands::setId)
        .add("xlen", StreamCommands::length)
        .add("xrange", call -> range(call, false))
        .add("xrevrange", call -> range(call, true));
  }

  private static void add(Call call) {
    Addition addition = new Addition(call);
    if (!Streams.findToWrite(call, 1) && !addition.createsStream()) {
      call.reply().nil();
      return;
    }
    // Redis passes on an entry that it did not add again, with the ID left open.
    if (addition.isIdempotent() && addition.leavesIdOpen() && call.isReplayed()) {
      call.reply().nil();
      return;
    }
    StreamId id;
    try (StreamValue stream = Streams.edit(call, 1)) {
      id =
          addition.isIdempotent() || addition.trimming().concernsGroups()
              ? addInSteps(call, addition, stream)
              : addAndTrim(call, addition, stream);
    }
    Streams.writeId(call.reply(), id);
  }

  private static StreamId addAndTrim(Call call, Addition addition, StreamValue stream) {
    StreamId id = addition.appendTo(stream);
    Trimming trimming = addition.trimming();
    long trimmed = 0;
    try {
      trimmed = trimming.concernsGroups() ? 0 : trimming.apply(call, stream);
    } finally {
      // Another node's stream may have other nodes, so it is told the resulting length.
      Propagation.Builder effect = call.replicateAs("XADD").add(call.key(1));
      if (trimmed > 0) {
        effect.add("MAXLEN").add(stream.size());
      }
      addition.addFieldsTo(effect.add(StreamIds.spell(id))).emit();
      call.changed(call.key(1), ADDED);
    }
    if (trimmed > 0 || (trimming.concernsGroups() && trimming.applyWithGroups(call, stream) > 0)) {
      call.changed(call.key(1), TRIMMED);
    }
    return id;
  }

  /** For an addition that is replicated as several commands. */
  private static StreamId addInSteps(Call call, Addition addition, StreamValue stream) {
    call.session().propagation().beginAtomic();
    try {
      if (!addition.isIdempotent()) {
        return addAndTrim(call, addition, stream);
      }
      Idempotence idempotence = new Idempotence(call, stream);
      Slice idempotentId = addition.idempotentId();
      // Whether an entry is new is for the primary to say.
      StreamId known =
          call.isReplayed() ? null : idempotence.find(addition.producer(), idempotentId);
      if (known != null) {
        idempotence.countDuplicate();
        return known;
      }
      StreamId id = addAndTrim(call, addition, stream);
      idempotence.remember(new IdempotentIds.Memo(addition.producer(), idempotentId, id));
      return id;
    } finally {
      call.session().propagation().endAtomic();
    }
  }

  private static void trim(Call call) {
    Trimming trimming = new Trimming();
    for (Options options = new Options(call, 2); options.hasNext(); ) {
      if (!trimming.take(call, options)) {
        throw CommandException.syntax();
      }
    }
    trimming.check(call, true);
    Streams.findToWrite(call, 1);
    long trimmed;
    long left;
    try (StreamValue stream = Streams.edit(call, 1)) {
      trimmed =
          trimming.concernsGroups()
              ? trimming.applyWithGroups(call, stream)
              : trimming.apply(call, stream);
      left = stream.size();
    }
    if (trimmed > 0) {
      if (!trimming.concernsGroups()) {
        call.replicateAs("XTRIM").add(call.key(1)).add("MAXLEN").add(left).emit();
      }
      call.changed(call.key(1), TRIMMED);
    }
    call.reply().integer(trimmed);
  }

  private static void delete(Call call) {
    List<StreamId> ids = Streams.findToWrite(call, 1) ? StreamIds.exactFrom(call, 2) : List.of();
    int done = 0;
    int deleted = 0;
    try (StreamValue stream = Streams.edit(call, 1)) {
      for (; done < ids.size(); done++) {
        deleted += stream.delete(ids.get(done)) ? 1 : 0;
      }
    } finally {
      if (deleted > 0) {
        call.replicateUpTo(2 + done);
        call.changed(call.key(1), DELETED);
      }
    }
    call.reply().integer(deleted);
  }

  private static void setId(Call call) {
    StreamId id = StreamIds.exact(call, 2);
    StreamId maxDeleted = StreamId.ZERO;
    long added = -1;
    for (Options options = new Options(call, 3); options.hasNext(); ) {
      if (options.take("ENTRIESADDED", 1)) {
        added = options.nextInteger();
        refuseIf(added < 0, "entries_added must be positive");
      } else if (options.take("MAXDELETEDID", 1)) {
        maxDeleted = StreamIds.exact(call, options.next());
        refuseIdBelow(maxDeleted, id, "the provided max_deleted_entry_id");
      } else {
        throw CommandException.syntax();
      }
    }
    if (!Streams.findToWrite(call, 1)) {
      throw Streams.noSuchKey();
    }
    try (StreamValue stream = Streams.edit(call, 1)) {
      // Redis does not count what it trims from the middle of a stream as deleted.
      if (!call.isReplayed()) {
        refuseIdBelow(stream.maxDeletedId(), id, "current max_deleted_entry_id");
      }
      if (stream.size() > 0) {
        refuseIdBelow(stream.entries().idAt(stream.size() - 1), id, "the target stream top item");
      }
      refuseIf(
          added >= 0 && added < stream.size(),
          "The entries_added specified in XSETID is smaller than the target stream length");
      stream.setCounters(
          id,
          maxDeleted.equals(StreamId.ZERO) ? stream.maxDeletedId() : maxDeleted,
          added < 0 ? stream.entriesAdded() : added);
    }
    call.replicate();
    call.changed(call.key(1), ID_SET);
    call.reply().ok();
  }

  private static void length(Call call) {
    StreamValue stream = Streams.read(call, 1);
    call.reply().integer(stream == null ? 0 : stream.size());
  }

  private static void range(Call call, boolean newestFirst) {
    StreamId start = StreamIds.rangeStart(call, newestFirst ? 3 : 2);
    StreamId end = StreamIds.rangeEnd(call, newestFirst ? 2 : 3);
    long wanted = Long.MAX_VALUE;
    Options options = new Options(call, 4);
    while (options.take("COUNT", 1)) {
      wanted = options.nextInteger();
    }
    options.end();
    StreamValue stream = Streams.read(call, 1);
    Replies reply = call.reply();
    if (stream == null) {
      reply.array(0);
    } else if (wanted <= 0) {
      reply.nilArray();
    } else {
      StreamEntries entries = stream.entries();
      long from = entries.countBefore(start);
      long to = entries.countUpTo(end);
      long count = Math.clamp(to - from, 0, wanted);
      reply.array(count);
      for (long i = 0; i < count; i++) {
        Streams.writeEntry(reply, entries, newestFirst ? to - 1 - i : from + i);
      }
    }
  }

  private static void refuseIdBelow(StreamId least, StreamId id, String what) {
    refuseIf(least.isAfter(id), "The ID specified in XSETID is smaller than " + what);
  }

  private static void refuseIf(boolean wrong, String reason) {
    if (wrong) {
      throw new CommandException("ERR " + reason);
    }
  }
}
