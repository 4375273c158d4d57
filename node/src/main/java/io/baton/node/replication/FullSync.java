package io.baton.node.replication;

import io.baton.node.host.Environment;
import io.baton.node.snapshot.Snapshot;
import io.baton.node.snapshot.Snapshots;
import io.baton.node.stream.Position;
import io.baton.runtime.Worker;
import io.baton.store.bytes.ByteSink;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One snapshot, sent to the replicas that were waiting for it, at the slowest's pace. */
final class FullSync implements Snapshot.Destination {
  private final Environment environment;
  private final List<Replica> receivers;
  private final String endMark;
  private final Snapshot snapshot;
  private final @Nullable SnapshotSpool spool;

  /**
   * The receivers all want the same form. A scratch file, if that takes one, is in the directory.
   */
  FullSync(
      Environment environment,
      Path directory,
      Snapshots snapshots,
      Worker worker,
      Position position,
      List<Replica> receivers) {
    SnapshotForm form = receivers.getFirst().labels().form();
    this.environment = environment;
    this.receivers = new ArrayList<>(receivers);
    this.endMark = form.endMarked() ? environment.newId() : "";
    this.spool = form.endMarked() ? null : new SnapshotSpool(environment, directory, worker, this);
    this.snapshot = snapshots.take(form.scope(), worker, spool == null ? this : spool);
    for (Replica replica : receivers) {
      replica.beginSync(position);
      if (form.endMarked()) {
        replica.beginSnapshot("$EOF:" + endMark);
      }
    }
    snapshot.resume();
  }

  boolean isRunning() {
    return !receivers.isEmpty();
  }

  void resume() {
    snapshot.resume();
    if (spool != null) {
      spool.resume();
    }
  }

  void remove(Replica replica) {
    if (receivers.remove(replica) && receivers.isEmpty()) {
      snapshot.cancel();
      closeSpool();
    }
    resume();
  }

  @Override
  public boolean hasRoom() {
    return receivers.stream().allMatch(Replica::hasRoom);
  }

  void sendLength(long bytes) {
    receivers.forEach(replica -> replica.beginSnapshot("$" + bytes));
  }

  void send(byte[] bytes, int length) {
    receivers.forEach(replica -> replica.sendSnapshot(bytes, length));
  }

  @Override
  public void send(ByteSink chunk) {
    send(chunk.array(), chunk.size());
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
    closeSpool();
    return taken;
  }

  private void closeSpool() {
    if (spool != null) {
      spool.close();
    }
  }
}
