package io.baton.node.replication;

import io.baton.node.Node;
import io.baton.node.snapshot.Snapshot;
import io.baton.node.stream.Position;
import io.baton.runtime.Worker;
import io.baton.store.bytes.ByteSink;
import java.util.ArrayList;
import java.util.List;

/** One snapshot, sent straight to the replicas that were waiting for it, at the slowest's pace. */
final class FullSync implements Snapshot.Destination {
  private final Node node;
  private final List<Replica> receivers;
  private final String endMark;
  private final Snapshot snapshot;

  FullSync(Node node, Worker worker, Position position, List<Replica> receivers) {
    this.node = node;
    this.receivers = new ArrayList<>(receivers);
    this.endMark = node.newId();
    this.snapshot = new Snapshot(node, worker, this);
    receivers.forEach(replica -> replica.beginSnapshot(position, endMark));
    snapshot.resume();
  }

  boolean isRunning() {
    return !receivers.isEmpty();
  }

  void resume() {
    snapshot.resume();
  }

  void remove(Replica replica) {
    if (receivers.remove(replica) && receivers.isEmpty()) {
      snapshot.cancel();
    }
    resume();
  }

  @Override
  public boolean hasRoom() {
    return receivers.stream().allMatch(Replica::hasRoom);
  }

  @Override
  public void send(ByteSink chunk) {
    receivers.forEach(replica -> replica.sendSnapshot(chunk.array(), chunk.size()));
  }

  @Override
  public void finished() {
    takeReceivers().forEach(replica -> replica.endSnapshot(endMark));
  }

  @Override
  public void failed(String cause) {
    node.log().warn("A full sync failed: {}", cause);
    takeReceivers().forEach(Replica::close);
  }

  private List<Replica> takeReceivers() {
    List<Replica> taken = List.copyOf(receivers);
    receivers.clear();
    return taken;
  }
}
