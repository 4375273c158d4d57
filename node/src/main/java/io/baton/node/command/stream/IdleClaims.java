package io.baton.node.command.stream;

import io.baton.node.call.Call;
import io.baton.node.call.Replies;
import io.baton.store.scratch.ScratchLongs;
import io.baton.store.stream.PendingEntries;
import io.baton.store.stream.PendingEntries.Pending;
import io.baton.store.stream.StreamEntries;
import io.baton.store.stream.StreamValue;

/** The pending entries that one XREADGROUP CLAIM takes, over all of its streams. */
final class IdleClaims implements AutoCloseable {
  /** A reader that would wait longer than this looks again meanwhile. */
  private static final long MAX_RETRY_MILLIS = 3_600_000;

  private static final int NUMBERS = 4;

  private final Call call;
  private final long minIdle;

  /** For each entry its rank, its idle time, and its count of deliveries before and after. */
  private final ScratchLongs taken;

  private long retryMillis;

  IdleClaims(Call call, long minIdle) {
    this.call = call;
    this.minIdle = minIdle;
    taken = new ScratchLongs(call.database().keyspace().store());
  }

  long size() {
    return taken.size() / NUMBERS;
  }

  /** How long it is until a further entry is idle enough, or 0 if none is pending. */
  long retryMillis() {
    return retryMillis;
  }

  /** Claims up to so many entries, the longest idle first. It passes over deleted ones. */
  void claim(StreamValue stream, Delivery delivery, long most) {
    long from = size();
    PendingEntries pending = delivery.pending();
    PendingEntries.Run run = pending.byTime();
    for (long i = 0; i < run.size() && size() - from < most; i++) {
      Pending entry = run.get(i);
      if (!pending.isIdle(entry, minIdle, call.now())) {
        long left = Math.min(minIdle - entry.idleMillis(call.now()), MAX_RETRY_MILLIS);
        retryMillis = retryMillis == 0 ? left : Math.min(retryMillis, left);
        break;
      }
      long rank = stream.entries().rankOf(entry.id());
      if (rank >= 0) {
        taken.add(rank);
        taken.add(pending.isReleased(entry) ? call.now() : entry.idleMillis(call.now()));
        taken.add(entry.deliveries());
        taken.add(entry.nextDeliveries());
      }
    }
    for (long i = from; i < size(); i++) {
      delivery.assign(
          stream.entries().idAt(taken.get(NUMBERS * i)), call.now(), taken.get(NUMBERS * i + 3));
    }
  }

  void write(StreamEntries entries, long index) {
    long at = NUMBERS * index;
    write(entries, taken.get(at), taken.get(at + 1), taken.get(at + 2));
  }

  /** New entries have the same shape as those that were claimed. */
  void writeNew(StreamEntries entries, long rank) {
    write(entries, rank, 0, 0);
  }

  @Override
  public void close() {
    taken.close();
  }

  private void write(StreamEntries entries, long rank, long idleMillis, long deliveries) {
    Replies reply = call.reply();
    reply.array(4);
    Streams.writeIdAndFields(reply, entries, rank);
    reply.integer(idleMillis);
    reply.integer(deliveries);
  }
}
