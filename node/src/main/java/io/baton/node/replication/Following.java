package io.baton.node.replication;

import io.baton.node.Node;
import io.baton.node.command.Call;
import io.baton.node.command.PeerSlotRecords;
import io.baton.node.command.Replayer;
import io.baton.node.data.Dataset;
import io.baton.node.pubsub.Topic;
import io.baton.protocol.resp.InputBuffer;
import io.baton.protocol.resp.ProtocolException;
import io.baton.protocol.resp.RespWriter;
import io.baton.protocol.runtime.Link;

/** A replica applies its primary's stream, and says how far it has got. */
final class Following implements SyncStage {
  private static final long ACK_PERIOD_MILLIS = 1000;
  private static final byte[] NOTHING = {};

  private final Node node;
  private final Replication replication;
  private final Link link;
  private final RespWriter writer;
  private final Replayer replayer;
  private boolean ackOwed = true;
  private long ackedMillis;

  /** The input that is being applied, and how much of it is in this node's own stream. */
  private byte[] reading = NOTHING;

  private int copiedTo;

  Following(Node node, Replication replication, Link link, int database) {
    this.node = node;
    this.replication = replication;
    this.link = link;
    this.writer = new RespWriter(link::write);
    Dataset dataset = node.dataset();
    this.replayer =
        new Replayer(node.commands(), dataset, dataset.databasesForReplay(), this::control);
    replayer.session().select(database);
  }

  @Override
  public SyncStage read(InputBuffer input) throws ProtocolException {
    reading = input.array();
    copiedTo = input.start();
    try {
      replayer.apply(input.array(), input.start(), input.end());
    } finally {
      recordUpTo(replayer.applied());
      reading = NOTHING;
      input.consumeTo(replayer.applied());
    }
    if (ackOwed) {
      acknowledge();
    }
    return this;
  }

  void tick() {
    if (node.environment().clock().millis() - ackedMillis >= ACK_PERIOD_MILLIS) {
      acknowledge();
    }
  }

  /** Of the commands that are no writes, the append-only file needs only Baton's records. */
  private void control(Call call) throws ProtocolException {
    if (call.is(0, "PING") && call.count() == 2) {
      obey(call);
      return;
    }
    recordUpTo(replayer.applied());
    obey(call);
    replication.append(reading, copiedTo, replayer.applying() - copiedTo);
    copiedTo = replayer.applying();
  }

  private void recordUpTo(int end) {
    if (end > copiedTo) {
      replication.record(reading, copiedTo, end - copiedTo);
      copiedTo = end;
    }
  }

  private void obey(Call call) throws ProtocolException {
    if (call.is(0, "PING")) {
      if (call.count() == 2 && !node.scripting().replay(call.arg(1)) && node.isClustered()) {
        node.moves().replay(call.arg(1));
      }
    } else if (call.count() == 3 && (call.is(0, "PUBLISH") || call.is(0, "SPUBLISH"))) {
      Topic.Kind kind = call.is(0, "PUBLISH") ? Topic.Kind.CHANNEL : Topic.Kind.SHARD_CHANNEL;
      node.pubSub().deliver(new Topic(kind, call.arg(1).toArray()), call.arg(2).toArray());
    } else if (call.is(0, "CLUSTER") && call.count() > 3 && call.is(1, "SETSLOT")) {
      if (node.isClustered()) {
        node.slotStates().replay(call);
      }
    } else if (call.is(0, "REPLCONF")) {
      ackOwed = true;
    } else if (call.is(0, "SELECT") && call.count() == 2) {
      replayer.session().select(call.integer(1));
      replication.selected(replayer.session().database().index());
    } else if (!call.is(0, "SCRIPT") && !PeerSlotRecords.marksAnImport(call.request())) {
      // Redis 5 and 6 pass on SCRIPT, though they replicate the effects of scripts.
      throw new ProtocolException("its stream has " + call.text(0) + ", which this node lacks");
    }
  }

  void acknowledge() {
    ackOwed = false;
    ackedMillis = node.environment().clock().millis();
    long synced = node.appendOnlyFile().syncedOffset();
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
