package io.baton.transfer;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;

/** A follower for each shard of a running source, each on a thread of its own. */
final class ShardFollowers implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(10);

  private final Deployment source;
  private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
  private final List<ShardFollower> followers;
  private final List<Future<Void>> ends;

  ShardFollowers(
      Deployment source, Deployment target, TargetContents existing, Consumer<String> notes) {
    this.source = source;
    followers =
        source.shards().stream()
            .map(shard -> new ShardFollower(source, shard, target, existing, notes))
            .toList();
    ends = followers.stream().map(threads::submit).toList();
  }

  long copiedKeys() {
    return followers.stream().mapToLong(ShardFollower::copiedKeys).sum();
  }

  /** Whether the target has every shard's snapshot. */
  boolean hasCopied() {
    return followers.stream().allMatch(follower -> follower.appliedOffset() >= 0);
  }

  /** The bytes of writes that the target lacks, or nothing while a shard does not answer. */
  OptionalLong lagBytes() {
    long lag = 0;
    for (ShardFollower follower : followers) {
      try {
        lag += Math.max(0, follower.sourceOffset() - follower.appliedOffset());
      } catch (IOException e) {
        return OptionalLong.empty();
      }
    }
    return OptionalLong.of(lag);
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

  /**
   * Throws if slots have moved in the source. A moved key is deleted in one shard's stream and
   * created in another's, and the two have no known order.
   */
  void requireSameSlots() throws IOException {
    requireSameSlots(source.refreshed());
  }

  /** The followers report an outage, and wait it out. */
  void checkSlotsIfReachable() throws IOException {
    Deployment now;
    try {
      now = source.refreshed();
    } catch (IOException e) {
      return;
    }
    requireSameSlots(now);
  }

  /** Waits until the target has all that the source has now. */
  void catchUp() throws IOException, InterruptedException {
    for (ShardFollower follower : followers) {
      long wanted = follower.sourceOffset();
      while (follower.appliedOffset() < wanted) {
        check();
        Thread.sleep(POLL);
      }
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
    threads.close();
  }

  private void requireSameSlots(Deployment now) throws IOException {
    if (!now.division().equals(source.division())) {
      throw new IOException(Forwarder.RESHARDED);
    }
  }
}
