package io.baton.node.replication;

import io.baton.node.call.Call;
import io.baton.node.call.PeerSlotRecords;
import io.baton.node.call.Replayer;
import io.baton.node.call.RequestBuffer;
import io.baton.node.stream.ReplicationStream;
import io.baton.protocol.resp.ProtocolException;
import io.baton.protocol.resp.RespWriter;
import io.baton.runtime.Clock;
import io.baton.runtime.Link;
import io.baton.store.shared.RopeSlice;
import java.util.ArrayDeque;
import java.util.Queue;

/** A replica applies its primary's stream, and says how far it has got. */
final class StreamApplier implements SyncStage {
  private static final long ACK_PERIOD_MILLIS = 1000;

  private final Clock clock;
  private final Replication replication;
  private final ReplicationStream stream;
  private final Loader loader;
  private final Link link;
  private final RespWriter writer;
  private final Replayer replayer;
  private final RopeSlice applied = new RopeSlice();
  private boolean ackOwed = true;
  private long ackedMillis;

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
    this.replayer = loader.newReplayer(this::control);
    replayer.session().select(database);
  }

  @Override
  public SyncStage read(RequestBuffer input) throws ProtocolException {
    try {
      replayer.apply(input.array(), input.start(), input.end(), input.splices());
    } finally {
      copyApplied(input);
      if (replayer.isHalfApplied()) {
        replication.diverged();
      }
    }
    input.pageLongArgument(Integer.MAX_VALUE);
    if (ackOwed) {
      acknowledge();
    }
    return this;
  }

  void close() {
    replayer.close();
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

  /** Adds what was applied to this node's own stream. A transaction that was undone stays out. */
  private void copyApplied(RequestBuffer input) {
    int at = input.start();
    while (!unlogged.isEmpty() && unlogged.element().to <= replayer.applied()) {
      Unlogged command = unlogged.remove();
      record(input, at, command.from);
      stream.selected(command.database);
      stream.append(applied.set(input.array(), command.from, command.to, input.splices()));
      at = command.to;
    }
    record(input, at, replayer.applied());
    input.consumeTo(replayer.applied());
  }

  private void record(RequestBuffer input, int from, int to) {
    if (to > from) {
      stream.record(applied.set(input.array(), from, to, input.splices()));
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
    } else if (call.is(0, "SELECT") && call.count() == 2) {
      replayer.session().select(call.integer(1));

    } else if (!call.is(0, "SCRIPT") && !PeerSlotRecords.marksAnImport(call.request())) {
      // Redis 5 and 6 pass on SCRIPT, though they replicate the effects of scripts.
      throw Replayer.lacking(call.text(0));
    }
  }

  void acknowledge() {
    ackOwed = false;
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
