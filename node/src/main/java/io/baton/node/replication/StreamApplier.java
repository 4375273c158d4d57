package io.baton.node.replication;

import io.baton.node.call.Call;
import io.baton.node.call.LongTransaction;
import io.baton.node.call.PeerSlotRecords;
import io.baton.node.call.Replayer;
import io.baton.node.call.RequestBuffer;
import io.baton.node.stream.ReplicationStream;
import io.baton.protocol.peer.InSyncSet;
import io.baton.protocol.resp.ProtocolException;
import io.baton.protocol.resp.RespWriter;
import io.baton.runtime.Clock;
import io.baton.runtime.Link;
import io.baton.store.bytes.Slice;
import io.baton.store.shared.RopeSlice;
import io.baton.store.shared.Splices;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** A replica applies its primary's stream, and says how far it has got. */
final class StreamApplier implements SyncStage {
  private static final long ACK_PERIOD_MILLIS = 1000;

  private final Clock clock;
  private final Replication replication;
  private final ReplicationStream stream;
  private final Loader loader;
  private final SyncHost sync;
  private final Link link;
  private final RespWriter writer;
  private final Replayer replayer;
  private final RopeSlice applied = new RopeSlice();
  private final LongTransaction waiting;
  private boolean ackOwed = true;
  private long ackedMillis;
  private long ackedOffset;

  /** What this replica has told a synchronous primary that it is. */
  private InSyncSet.@Nullable Member member;

  /** What has been applied of the present input, but is not for the append-only file. */
  private final Queue<Unlogged> unlogged = new ArrayDeque<>();

  /** A command's place in the input, and the database that is selected after it. */
  private record Unlogged(int from, int to, int database) {}

  StreamApplier(Clock clock, Replication replication, Link link, int database) {
    this.clock = clock;
    this.replication = replication;
    this.link = link;
    this.writer = new RespWriter(link::write);
    this.stream = replication.stream();
    this.loader = replication.loader();
    this.sync = replication.host().sync();
    this.waiting = new LongTransaction(loader.dataset());
    this.replayer = loader.newReplayer(this::control);
    replayer.session().select(database);
  }

  @Override
  public SyncStage read(RequestBuffer input) throws ProtocolException {
    try {
      if (waiting.isEmpty() || replayer.findsExec(input)) {
        waiting.drainTo(this::applyPart);
        applyInput(input);
      }
    } finally {
      if (replayer.isHalfApplied()) {
        replication.diverged();
      }
    }
    if (replayer.waitingBytes() > LongTransaction.MAX_HEAP_BYTES) {
      waiting.take(input, replayer.waitingBytes());
      replayer.forgetWaiting();
    }

    input.pageLongArgument(Integer.MAX_VALUE);
    if (ackOwed || (member != null && sync.isOn() && replication.offset() > ackedOffset)) {
      acknowledge();
    }
    return this;
  }

  void close() {
    replayer.close();
    waiting.clear();
  }

  void tick() {
    if (clock.millis() - ackedMillis >= ACK_PERIOD_MILLIS) {
      acknowledge();
    }
  }

  /** Of the commands that are no writes, the append-only file needs only Baton's records. */
  private void control(Call call) throws ProtocolException {
    obey(call);
    if (!call.is(0, "PING") || call.count() != 2) {
      int database = replayer.session().database().index();
      unlogged.add(new Unlogged(replayer.applied(), replayer.applying(), database));
    }
  }

  private void applyPart(byte[] commands, Splices splices) throws ProtocolException {
    replayer.applyWhole(commands, 0, commands.length, splices);
    copyApplied(commands, 0, splices);
  }

  private void applyInput(RequestBuffer input) throws ProtocolException {
    try {
      replayer.apply(input.array(), input.start(), input.end(), input.splices());
    } finally {
      copyApplied(input.array(), input.start(), input.splices());
      input.consumeTo(replayer.applied());
    }
  }

  /** Adds what was applied to this node's own stream. A transaction that was undone stays out. */
  private void copyApplied(byte[] bytes, int from, Splices splices) {
    int at = from;
    while (!unlogged.isEmpty() && unlogged.element().to <= replayer.applied()) {
      Unlogged command = unlogged.remove();
      record(applied.set(bytes, at, command.from, splices));
      stream.selected(command.database);
      stream.append(applied.set(bytes, command.from, command.to, splices));
      at = command.to;
    }
    record(applied.set(bytes, at, replayer.applied(), splices));
    // The array may be large.
    applied.set(Slice.EMPTY.array(), 0, 0, Splices.NONE);
  }

  private void record(RopeSlice commands) {
    if (commands.heapBytes() > 0) {
      stream.record(commands);
    }
  }

  private void obey(Call call) throws ProtocolException {
    if (call.is(0, "PING")) {
      if (call.count() == 2) {
        loader.shard().replayRecord(call.value(1));
      }
    } else if (call.count() == 3 && (call.is(0, "PUBLISH") || call.is(0, "SPUBLISH"))) {
      boolean sharded = call.is(0, "SPUBLISH");
      byte[] channel = call.arg(1).toArray();
      byte[] message = call.arg(2).toArray();
      replayer.whenCommitted(() -> replication.host().published(sharded, channel, message));
    } else if (call.is(0, "CLUSTER") && call.count() > 3 && call.is(1, "SETSLOT")) {
      loader.shard().replaySetSlot(call);
    } else if (call.is(0, "REPLCONF")) {
      ackOwed = true;
      if (call.count() == 3 && !call.is(2, "*")) {
        introduce(sync.heard(call.text(2)));
      }
    } else if (call.is(0, "SELECT") && call.count() == 2) {
      select(call.integer(1));

    } else if (!call.is(0, "SCRIPT") && !PeerSlotRecords.marksAnImport(call.request())) {
      // Redis 5 and 6 pass on SCRIPT, though they replicate the effects of scripts.
      throw Replayer.lacking(call.text(0));
    }
  }

  void sayLeaving() {
    if (member != null) {
      link.send(RespWriter.encode("REPLCONF", "baton-leaving", "yes"));
      acknowledge();
    }
  }

  private void introduce(InSyncSet.@Nullable Member now) {
    if (now != null && !now.equals(member)) {
      member = now;
      link.send(RespWriter.encode("REPLCONF", "baton-member", now.toString()));
    }
  }

  private void select(long index) throws ProtocolException {
    if (replayer.session().database(index).isWhole() && !replication.primaryHasWholeDatabases()) {
      throw new ProtocolException(
          "its database " + index + " is sharded, so raise this node's cluster-databases");
    }
    replayer.session().select(index);
  }

  void acknowledge() {
    ackOwed = false;
    ackedOffset = replication.offset();
    ackedMillis = clock.millis();
    long synced = loader.persistence().appendOnlyFile().syncedOffset();
    writer.array(synced < 0 ? 3 : 5);
    writer.bulk("REPLCONF");
    writer.bulk("ACK");
    writer.bulk(replication.offset());
    if (synced >= 0) {
      writer.bulk("FACK");
      writer.bulk(synced);
    }
    writer.flush();
    link.flush();
  }
}
