package io.baton.node.command.stream;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.command.Options;
import io.baton.store.stream.PendingEntries;
import io.baton.store.stream.PendingEntries.Pending;
import io.baton.store.stream.StreamConsumers;
import io.baton.store.stream.StreamGroups.Group;
import io.baton.store.stream.StreamId;
import io.baton.store.stream.StreamValue;
import java.util.List;
import java.util.stream.Stream;

/** One run of XNACK, which hands pending entries to the reserved consumer. */
final class Release {
  private static final long ABSENT = -1;

  /** What becomes of an entry's count of deliveries. */
  private enum Mode {
    /** The last delivery is taken back. */
    SILENT,
    FAIL,
    /** The count goes to its greatest value. */
    FATAL
  }

  private final Call call;
  private final Mode mode;
  private int firstId;
  private int idCount;
  private long deliveries = ABSENT;
  private boolean force;

  private Release(Call call) {
    this.call = call;
    mode =
        Stream.of(Mode.values())
            .filter(each -> call.is(3, each.name()))
            .findFirst()
            .orElseThrow(() -> new CommandException("ERR mode must be SILENT, FAIL, or FATAL"));
    for (Options options = new Options(call, 4); options.hasNext(); ) {
      take(options);
    }
    if (idCount == 0) {
      throw Trimming.syntax("expected IDS keyword");
    }
  }

  static void run(Call call) {
    Streams.findToWrite(call, 1);
    long released;
    try (StreamValue stream = Streams.edit(call, 1)) {
      Group group = Streams.groupAfterKey(call, stream);
      released = new Release(call).apply(stream, group);
    }
    call.database().readied(call.key(1));
    call.reply().integer(released);
  }

  private void take(Options options) {
    if (options.take("IDS", 1)) {
      int position = options.next();
      long count =
          call.integer(position, 1, Long.MAX_VALUE, "ERR numids must be a positive integer");
      if (count >= call.count() - position) {
        throw new CommandException("ERR number of IDs doesn't match numids");
      }
      idCount = (int) count;
      firstId = options.next(idCount);
    } else if (options.take("RETRYCOUNT", 1)) {
      deliveries = options.nextInteger();
      if (deliveries < 0) {
        throw new CommandException("ERR Invalid RETRYCOUNT value, must be >= 0");
      }
    } else if (options.take("FORCE")) {
      force = true;
    } else {
      throw new CommandException("ERR Unrecognized XNACK option '" + options.nextText() + "'");
    }
  }

  private long apply(StreamValue stream, Group group) {
    List<StreamId> ids = StreamIds.exactFrom(call, firstId, idCount);
    PendingEntries before = stream.groups().pending(group);
    if (ids.stream().noneMatch(id -> concerns(stream, before, id))) {
      return 0;
    }
    long released = 0;
    try (Delivery delivery = new Delivery(call, 1, stream, group, StreamConsumers.RELEASED)) {
      PendingEntries pending = delivery.pending();
      long turn = pending.nextTurn();
      for (StreamId id : ids) {
        if (concerns(stream, pending, id)) {
          Pending entry = pending.find(id);
          delivery.assign(
              id, turn + released++, deliveriesAfter(entry == null ? 0 : entry.deliveries()));
        }
      }
    }
    return released;
  }

  private boolean concerns(StreamValue stream, PendingEntries pending, StreamId id) {
    return pending.find(id) != null || (force && stream.entries().rankOf(id) >= 0);
  }

  private long deliveriesAfter(long before) {
    if (deliveries != ABSENT) {
      return deliveries;
    }
    return switch (mode) {
      case SILENT -> Math.max(before - 1, 0);
      case FAIL -> before;
      case FATAL -> Long.MAX_VALUE;
    };
  }
}
