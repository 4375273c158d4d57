package io.baton.transfer;

import io.baton.remote.blocking.ErrorReplyException;
import io.baton.remote.topology.SlotMap;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * A follower for each shard of a running source, each on a thread of its own. A further thread
 * watches the source's topology. It takes a slot from its follower as soon as the slot has moved,
 * but gives it to the next only when the source is calm, since that costs a snapshot.
 */
final class ShardFollowers implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(10);
  private static final Duration CALM_POLL = Duration.ofMillis(200);
  private static final Duration REVIEW_PERIOD = Duration.ofSeconds(1);

  private final Deployment target;
  private final TargetContents existing;
  private final Consumer<String> notes;
  private final SlotClaims claims = new SlotClaims();
  private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
  private final List<ShardFollower> followers = new CopyOnWriteArrayList<>();
  private final List<Future<Void>> ends = new CopyOnWriteArrayList<>();
  private volatile Deployment source;

  ShardFollowers(
      Deployment source, Deployment target, TargetContents existing, Consumer<String> notes) {
    this.source = source;
    this.target = target;
    this.existing = existing;
    this.notes = notes;
    source.shards().forEach(this::start);
    if (source.clustered()) {
      ends.add(threads.submit(this::watchTopology));
    }
  }

  /** The source as it was last seen. */
  Deployment source() {
    return source;
  }

  long copiedKeys() {
    return followers.stream().mapToLong(ShardFollower::copiedKeys).sum();
  }

  /** Whether the target has every shard's snapshot. */
  boolean hasCopied() {
    return followers.stream().allMatch(follower -> follower.appliedOffset() >= 0);
  }

  /** Whether no slot is moving in the source, and each is followed at its owner. */
  boolean followsAllSlots() throws IOException {
    Deployment seen = source;
    List<ShardFollower> all = List.copyOf(followers);
    return all.stream()
            .map(ShardFollower::shard)
            .collect(Collectors.toSet())
            .equals(Set.copyOf(seen.shards()))
        && all.stream().allMatch(ShardFollower::followsAllSlots)
        && seen.isCalm();
  }

  /** The bytes of writes that the target lacks. */
  long lagBytes() throws IOException {
    long lag = 0;
    for (ShardFollower follower : followers) {
      lag += Math.max(0, follower.sourceOffset() - follower.appliedOffset());
    }
    return lag;
  }

  /** Throws if the import has failed. */
  void check() throws IOException {
    for (Future<Void> end : ends) {
      if (end.state() == Future.State.FAILED) {
        if (end.exceptionNow() instanceof IOException cause) {
          throw cause;
        }
        throw new IllegalStateException(end.exceptionNow());
      }
    }
  }

  /** Waits until the target has all that the source has now, and so for any resharding to end. */
  void catchUp() throws IOException, InterruptedException {
    while (!tryToCatchUp()) {
      check();
      Thread.sleep(CALM_POLL);
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
    threads.close();
  }

  /** A node that does not answer is left to its follower, which gives up in the end. */
  private boolean tryToCatchUp() throws IOException, InterruptedException {
    try {
      if (!followsAllSlots()) {
        return false;
      }
      List<ShardFollower> waitedFor = List.copyOf(followers);
      for (ShardFollower follower : waitedFor) {
        long wanted = follower.sourceOffset();
        while (follower.appliedOffset() < wanted && followers.contains(follower)) {
          check();
          Thread.sleep(POLL);
        }
      }
      return followsAllSlots() && waitedFor.equals(followers);
    } catch (ErrorReplyException e) {
      throw e;
    } catch (IOException e) {
      return false;
    }
  }

  private void start(SlotMap.Route shard) {
    ShardFollower follower = new ShardFollower(source, shard, claims, target, existing, notes);
    claims.assign(follower, shard.slots());
    followers.add(follower);
    ends.add(threads.submit(follower));
  }

  private Void watchTopology() throws InterruptedException {
    while (true) {
      Thread.sleep(REVIEW_PERIOD);
      try {
        review();
      } catch (IOException e) {
        // The source is down or electing. The followers tell the operator, and wait it out.
      }
    }
  }

  private void review() throws IOException {
    Deployment before = source;
    Deployment now = before.refreshed();
    List<SlotMap.Route> unfollowed = new ArrayList<>(now.shards());
    List<ShardFollower> unmatched = new ArrayList<>(followers);
    match(unmatched, unfollowed, (follower, node) -> follower.shard().primary().equals(node));
    match(
        unmatched,
        unfollowed,
        (follower, node) ->
            follower.shard().replicas().contains(node)
                || follower.isContinuedBy(now.info(node, "replication")));
    unmatched.forEach(ShardFollower::retire);
    followers.removeAll(unmatched);
    source = now;
    boolean lacksSlots =
        !unfollowed.isEmpty() || !followers.stream().allMatch(ShardFollower::followsAllSlots);
    if (lacksSlots && now.slots().hasPrimariesOf(before.slots()) && now.isCalm()) {
      followers.forEach(follower -> claims.assign(follower, follower.shard().slots()));
      unfollowed.forEach(this::start);
    }
  }

  /** Whether a node is the primary of a follower's shard. */
  private interface Leads {
    boolean test(ShardFollower follower, Endpoint node) throws IOException;
  }

  /** Pairs followers with their shards, and removes both from the lists. */
  private static void match(List<ShardFollower> followers, List<SlotMap.Route> shards, Leads leads)
      throws IOException {
    for (ShardFollower follower : List.copyOf(followers)) {
      for (SlotMap.Route shard : shards) {
        if (leads.test(follower, shard.primary())) {
          follower.update(shard);
          followers.remove(follower);
          shards.remove(shard);
          break;
        }
      }
    }
  }
}
