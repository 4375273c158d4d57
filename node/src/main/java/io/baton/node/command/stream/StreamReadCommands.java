package io.baton.node.command.stream;

import static java.util.Objects.requireNonNull;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.call.Replies;
import io.baton.store.Key;
import io.baton.store.stream.PendingEntries;
import io.baton.store.stream.StreamEntries;
import io.baton.store.stream.StreamGroups.Group;
import io.baton.store.stream.StreamId;
import io.baton.store.stream.StreamProgress;
import io.baton.store.stream.StreamValue;
import java.util.ArrayList;
import java.util.List;

/** Reading what is new in several streams, alone or in a group, at once or when there is some. */
public final class StreamReadCommands {
  /** Stands for {@code >}, as it does in Valkey. */
  private static final StreamId UNDELIVERED = StreamId.MAX;

  /** For a stream's start and its batch. */
  private static final int BYTES_PER_ARGUMENT = 48;

  private StreamReadCommands() {}

  /** What one stream has for the reader. The reply starts with how many streams have something. */
  private sealed interface Batch {
    int keyPosition();
  }

  private record Ranks(int keyPosition, long first, long count) implements Batch {}

  /** A part of the IDs that the command delivers again. */
  private record History(int keyPosition, IdList ids, long from, long to) implements Batch {}

  /** A part of the entries that the command has claimed, and the new ones that follow them. */
  private record Claimed(int keyPosition, IdleClaims claims, long from, long to, Ranks fresh)
      implements Batch {}

  public static void addTo(Handlers handlers) {
    handlers
        .add("xread", StreamReadCommands::read)
        .add("xreadgroup", StreamReadCommands::readInGroup);
  }

  private static void read(Call call) {
    call.requireHeapPerArgument(BYTES_PER_ARGUMENT);
    ReadOptions options = ReadOptions.parse(call, false);
    List<Batch> batches = new ArrayList<>();
    List<StreamId> starts = new ArrayList<>();
    for (int key = options.firstKey(); key < options.endOfKeys(); key++) {
      StreamValue stream = Streams.read(call, key);
      StreamId last = stream == null ? StreamId.ZERO : stream.lastId();
      StreamId after = startOfRead(call, options.idPosition(key), last);
      starts.add(after);
      if (stream != null && last.isAfter(after)) {
        addIfAny(batches, ranksAfter(after, key, stream, options));
      }
    }
    if (!batches.isEmpty() || !options.waits()) {
      reply(call, batches);
      return;
    }
    List<byte[]> arguments = new ArrayList<>(call.arguments());
    for (int i = 0; i < starts.size(); i++) {
      if (call.is(options.endOfKeys() + i, "$")) {
        arguments.set(options.endOfKeys() + i, StreamIds.spell(starts.get(i)).toArray());
      }
    }
    call.block(options.toWait(0), arguments);
  }

  private static StreamId startOfRead(Call call, int position, StreamId last) {
    if (call.is(position, ">")) {
      throw new CommandException(
          "ERR The > ID can be specified only when calling XREADGROUP using the GROUP <group>"
              + " <consumer> option.");
    }
    if (call.is(position, "+")) {
      return last.equals(StreamId.ZERO) ? last : last.previous();
    }
    return call.is(position, "$") ? last : StreamIds.exact(call, position);
  }

  private static void readInGroup(Call call) {
    call.requireHeapPerArgument(BYTES_PER_ARGUMENT);
    ReadOptions options = ReadOptions.parse(call, true);
    List<StreamId> starts = new ArrayList<>();
    for (int key = options.firstKey(); key < options.endOfKeys(); key++) {
      StreamValue stream = Streams.read(call, key);
      if (Streams.findGroup(call, stream, options.groupPosition()) == null) {
        throw new CommandException(
            Streams.noKeyOrGroup(call, key, options.groupPosition())
                + " in XREADGROUP with GROUP option");
      }
      starts.add(startOfGroupRead(call, options.idPosition(key)));
    }
    List<Batch> batches = new ArrayList<>();
    try (IdList again = new IdList(call);
        IdleClaims claims = new IdleClaims(call, options.minIdle())) {
      for (int i = 0; i < starts.size(); i++) {
        deliver(call, options, options.firstKey() + i, starts.get(i), batches, again, claims);
      }
      if (batches.isEmpty() && options.waits()) {
        call.block(options.toWait(claims.retryMillis()));
      } else {
        reply(call, batches);
      }
    }
  }

  private static StreamId startOfGroupRead(Call call, int position) {
    if (call.is(position, "$") || call.is(position, "+")) {
      throw new CommandException(
          ("ERR The %1$s ID is meaningless in the context of XREADGROUP: you want to read the"
                  + " history of this consumer by specifying a proper ID, or use the > ID to get"
                  + " new messages. The %1$s ID would just return an empty result set.")
              .formatted(call.text(position)));
    }
    return call.is(position, ">") ? UNDELIVERED : StreamIds.exact(call, position);
  }

  private static void deliver(
      Call call,
      ReadOptions options,
      int key,
      StreamId after,
      List<Batch> batches,
      IdList again,
      IdleClaims claims) {
    try (StreamValue stream = Streams.edit(call, key)) {
      Group group = requireNonNull(stream.groups().find(call.arg(options.groupPosition())));
      try (Delivery delivery =
          new Delivery(
              call, key, stream, group, Streams.consumerName(call, options.groupPosition() + 1))) {
        if (after.equals(UNDELIVERED) && options.claims()) {
          long most = Streams.upTo(options.count(), Long.MAX_VALUE);
          long from = claims.size();
          claims.claim(stream, delivery, most);
          long claimed = claims.size() - from;
          Ranks available = ranksAfter(group.lastId(), key, stream, options);
          Ranks fresh =
              new Ranks(key, available.first(), Math.min(available.count(), most - claimed));
          deliverNew(call, stream, group, delivery, fresh, options.noAck());
          delivery.finish(claimed > 0 || (fresh.count() > 0 && !options.noAck()));
          if (claimed + fresh.count() > 0) {
            batches.add(new Claimed(key, claims, from, claims.size(), fresh));
          }
        } else if (after.equals(UNDELIVERED)) {
          Ranks fresh = ranksAfter(group.lastId(), key, stream, options);
          deliverNew(call, stream, group, delivery, fresh, options.noAck());
          delivery.finish(fresh.count() > 0 && !options.noAck());
          addIfAny(batches, fresh);
        } else {
          long from = again.size();
          deliverAgain(call, stream, delivery, after, options, again);
          batches.add(new History(key, again, from, again.size()));
        }
      }
    }
  }

  private static void deliverNew(
      Call call, StreamValue stream, Group group, Delivery delivery, Ranks fresh, boolean noAck) {
    if (fresh.count() > 0) {
      StreamProgress progress = StreamProgress.of(stream);
      StreamId last = group.lastId();
      long read = group.entriesRead();
      for (long i = 0; i < fresh.count(); i++) {
        StreamId id = stream.entries().idAt(fresh.first() + i);
        read = progress.readAfter(last, read, id);
        last = id;
        if (!noAck) {
          delivery.assign(id, call.now(), 1);
        }
      }
      delivery.moveGroup(last, read);
    }
  }

  private static void deliverAgain(
      Call call,
      StreamValue stream,
      Delivery delivery,
      StreamId after,
      ReadOptions options,
      IdList ids) {
    PendingEntries.Run owned = delivery.pending().from(after.next(), delivery.consumer());
    long from = ids.size();
    for (long i = 0; i < Streams.upTo(options.count(), owned.size()); i++) {
      ids.add(owned.idAt(i));
    }
    for (long i = from; i < ids.size(); i++) {
      StreamId id = ids.get(i);
      if (stream.entries().rankOf(id) >= 0) {
        delivery.assign(
            id, call.now(), requireNonNull(delivery.pending().find(id)).nextDeliveries());
      }
    }
    delivery.finish(false);
  }

  private static Ranks ranksAfter(StreamId id, int key, StreamValue stream, ReadOptions options) {
    long first = stream.entries().countUpTo(id);
    return new Ranks(key, first, Streams.upTo(options.count(), stream.size() - first));
  }

  private static void addIfAny(List<Batch> batches, Ranks ranks) {
    if (ranks.count() > 0) {
      batches.add(ranks);
    }
  }

  private static void reply(Call call, List<Batch> batches) {
    Replies reply = call.reply();
    if (batches.isEmpty()) {
      reply.nilArray();
    } else if (reply.isResp3()) {
      reply.map(batches.size());
    } else {
      reply.array(batches.size());
    }
    for (Batch batch : batches) {
      Key key = call.key(batch.keyPosition());
      if (!reply.isResp3()) {
        reply.array(2);
      }
      reply.bulk(key);
      StreamEntries entries =
          StreamValue.of(requireNonNull(call.database().keyspace().find(key))).entries();
      switch (batch) {
        case Ranks ranks -> Streams.writeEntries(reply, entries, ranks.first(), ranks.count());
        case Claimed claimed -> writeClaimed(reply, entries, claimed);
        case History history -> writeHistory(reply, entries, history);
      }
    }
  }

  private static void writeClaimed(Replies reply, StreamEntries entries, Claimed batch) {
    reply.array(batch.to() - batch.from() + batch.fresh().count());
    for (long i = batch.from(); i < batch.to(); i++) {
      batch.claims().write(entries, i);
    }
    for (long i = 0; i < batch.fresh().count(); i++) {
      batch.claims().writeNew(entries, batch.fresh().first() + i);
    }
  }

  private static void writeHistory(Replies reply, StreamEntries entries, History history) {
    reply.array(history.to() - history.from());
    for (long i = history.from(); i < history.to(); i++) {
      StreamId id = history.ids().get(i);
      long rank = entries.rankOf(id);
      if (rank >= 0) {
        Streams.writeEntry(reply, entries, rank);
      } else {
        reply.array(2);
        Streams.writeId(reply, id);
        reply.nilArray();
      }
    }
  }
}
