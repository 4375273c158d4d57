package io.baton.node.command.list;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.command.KeyWrites;
import io.baton.node.command.Options;
import io.baton.node.data.Event;
import io.baton.store.bytes.Slice;
import io.baton.store.list.ListValue;
import io.baton.store.scratch.ScratchLongs;
import java.util.stream.LongStream;

/** Commands that look through a list for an element. */
public final class ListSearchCommands {
  private static final Event INSERTED = Event.list("linsert");
  private static final Event REMOVED = Event.list("lrem");

  private ListSearchCommands() {}

  public static void addTo(Handlers handlers) {
    handlers
        .add("linsert", ListSearchCommands::insert)
        .add("lrem", ListSearchCommands::remove)
        .add("lpos", ListSearchCommands::positions);
  }

  private static void insert(Call call) {
    boolean after = call.is(2, "AFTER");
    if (!after && !call.is(2, "BEFORE")) {
      throw CommandException.syntax();
    }
    long size;
    try (ListValue list = Lists.edit(call, 1)) {
      long pivot = distanceTo(call.arg(3), list, End.LEFT, 0, list.size());
      if (pivot == list.size()) {
        call.reply().integer(list.size() == 0 ? 0 : -1);
        return;
      }
      list.insert(after ? pivot + 1 : pivot, call.value(4));
      size = list.size();
    }
    call.replicate();
    call.changed(call.key(1), INSERTED);
    call.reply().integer(size);
  }

  /** If memory runs out midway, the removals made until then are still replicated. */
  private static void remove(Call call) {
    long count = call.negatableInteger(2);
    End end = count < 0 ? End.RIGHT : End.LEFT;
    long removed = 0;
    long left = 0;
    try (ListValue list = Lists.edit(call, 1)) {
      left = list.size();
      long distance = 0;
      while ((count == 0 || removed < Math.abs(count))
          && (distance = distanceTo(call.arg(3), list, end, distance, left)) < left) {
        long index = end.index(list, distance);
        list.remove(index, index + 1);
        removed++;
        left--;
      }
    } finally {
      if (removed > 0) {
        long signed = count < 0 ? -removed : removed;
        call.replicateAs("LREM").add(call.key(1)).add(signed).add(call.arg(3)).emit();
        KeyWrites.shrank(call, call.key(1), REMOVED, left);
      }
    }
    call.reply().integer(removed);
  }

  private static void positions(Call call) {
    long rank = 1;
    long count = -1;
    long comparisons = 0;
    Options options = new Options(call, 3);
    while (options.hasNext()) {
      if (options.take("RANK", 1)) {
        rank = rank(call, options.next());
      } else if (options.take("COUNT", 1)) {
        count = call.integer(options.next(), 0, Long.MAX_VALUE, "ERR COUNT can't be negative");
      } else if (options.take("MAXLEN", 1)) {
        comparisons =
            call.integer(options.next(), 0, Long.MAX_VALUE, "ERR MAXLEN can't be negative");
      } else {
        throw CommandException.syntax();
      }
    }
    ListValue list = Lists.read(call, 1);
    long wanted = count == 0 ? Long.MAX_VALUE : Math.abs(count);
    try (ScratchLongs found = new ScratchLongs(call.database().keyspace().store())) {
      if (list != null) {
        find(call.arg(2), list, rank, comparisons).limit(wanted).forEach(found::add);
      }
      if (count >= 0) {
        call.reply().array(found.size());
      } else if (found.size() == 0) {
        call.reply().nil();
      }
      for (long i = 0; i < found.size(); i++) {
        call.reply().integer(found.get(i));
      }
    }
  }

  private static LongStream find(Slice element, ListValue list, long rank, long comparisons) {
    End end = rank < 0 ? End.RIGHT : End.LEFT;
    long limit = comparisons == 0 ? list.size() : Math.min(comparisons, list.size());
    return LongStream.iterate(
            distanceTo(element, list, end, 0, limit),
            distance -> distance < limit,
            distance -> distanceTo(element, list, end, distance + 1, limit))
        .skip(Math.abs(rank) - 1)
        .map(distance -> end.index(list, distance));
  }

  /** How far from an end the element is next found, or {@code limit} if not before that. */
  private static long distanceTo(Slice element, ListValue list, End end, long from, long limit) {
    long distance = from;
    while (distance < limit && !list.holds(end.index(list, distance), element)) {
      distance++;
    }
    return distance;
  }

  private static long rank(Call call, int position) {
    long rank = call.negatableInteger(position);
    if (rank == 0) {
      throw new CommandException(
          "ERR RANK can't be zero: use 1 to start from the first match, 2 from the second ... or"
              + " use negative to start from the end of the list");
    }
    return rank;
  }
}
