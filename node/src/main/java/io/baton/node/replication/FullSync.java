package io.baton.node.replication;

import io.baton.node.host.Environment;
import io.baton.node.snapshot.Snapshot;
import io.baton.node.snapshot.Snapshots;
import io.baton.node.stream.Position;
import io.baton.runtime.Worker;
import io.baton.store.bytes.ByteSink;
import java.util.ArrayList;
import java.util.List;

/** One snapshot, sent straight to the replicas that were waiting for it, at the slowest's pace. */
final class FullSync implements Snapshot.Destination {
  private final Environment environment;
  private final List<Replica> receivers;
  private final String endMark;
  private final Snapshot snapshot;

  FullSync(
      Environment environment,
      Snapshots snapshots,
      Worker worker,
      Position position,
      List<Replica> receivers) {
    this.environment = environment;
    this.receivers = new ArrayList<>(receivers);
    this.endMark = environment.newId();
    this.snapshot = snapshots.take(worker, this);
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
    environment.log().warn("A full sync failed: {}", cause);
    takeReceivers().forEach(Replica::close);
  }

  private List<Replica> takeReceivers() {
    List<Replica> taken = List.copyOf(receivers);
    receivers.clear();
    return taken;
  }
}
