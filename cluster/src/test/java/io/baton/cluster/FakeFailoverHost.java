package io.baton.cluster;

import io.baton.cluster.membership.FailoverHost;
import io.baton.cluster.model.NodeId;
import io.baton.cluster.model.SafetyRule;
import io.baton.protocol.peer.Promotion;

/**
 * A node with no data and no moves. Nothing is written, so all replicas are in sync.
 *
 * @param automatic whether, as a replica, it stands for election by itself
 */
public record FakeFailoverHost(boolean automatic) implements FailoverHost {

  @Override
  public Policy policy() {
    return new Policy(5000, automatic, Long.MAX_VALUE, Integer.MAX_VALUE);
  }

  @Override
  public boolean keeps(SafetyRule rule) {
    return true;
  }

  @Override
  public Data data() {
    return Data.WHOLE;
  }

  @Override
  public boolean isStopping() {
    return false;
  }

  @Override
  public StreamState streamState() {
    return StreamState.NONE;
  }

  @Override
  public boolean isInSync(NodeId replica) {
    return true;
  }

  @Override
  public boolean isFollowing() {
    return true;
  }

  @Override
  public long dataAgeMillis() {
    return 0;
  }

  @Override
  public void whenOpenMovesAreSaved(Runnable task) {
    task.run();
  }

  @Override
  public void promoting(Promotion.Cause cause) {}

  @Override
  public void promoted(boolean wasInSync) {}

  @Override
  public void resumed() {}

  @Override
  public void recordEpoch(long epoch, Runnable whenReplicated) {
    whenReplicated.run();
  }

  @Override
  public boolean windDown() {
    return true;
  }

  @Override
  public void handOver(long limitMillis) {}

  @Override
  public void recover(long limitMillis) {}

  @Override
  public void releaseClients() {}

  @Override
  public long loadedOffset() {
    return 0;
  }

  @Override
  public boolean hasLoadedThisEpoch() {
    return true;
  }

  @Override
  public SyncRole syncRole() {
    return SyncRole.OFF;
  }

  @Override
  public void overrule() {}

  @Override
  public boolean mayHandOverTo(NodeId replica) {
    return true;
  }

  @Override
  public void whenCommitted(Runnable task) {
    task.run();
  }
}
