package io.baton.cluster.pubsub;

import io.baton.cluster.link.Links.BusLink;
import io.baton.cluster.wire.Buckets;
import io.baton.cluster.wire.Packet;
import io.baton.runtime.Clock;
import io.baton.runtime.Scheduler;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;

/**
 * Tells the Baton nodes that publish to this one what its clients subscribe to.
 *
 * <p>A publisher sends everything on a link until it is told otherwise on that link, and is told
 * only once it has published. So a lost link or a restart cannot leave it with a stale filter, and
 * a subscription concerns only the nodes that do publish.
 */
public final class Interests {
  /** How long a subscription waits for a publisher, before that counts as out of reach. */
  static final long PATIENCE_MILLIS = 500;

  /** Removals are gathered for this long, so a channel that comes and goes costs nothing. */
  private static final long SWEEP_MILLIS = 1000;

  private static final class Publisher {
    long confirmed;

    /** It let a subscription wait in vain, and is not waited for until it has caught up. */
    boolean overdue;
  }

  private record Waiter(long serial, long deadline, Runnable task) {}

  private final Clock clock;
  private final Scheduler scheduler;
  private final Map<Integer, Integer> topicsByBucket = new HashMap<>();
  private final Map<BusLink, Publisher> publishers = new LinkedHashMap<>();
  private final Queue<Waiter> waiters = new ArrayDeque<>();
  private final BitSet wanted = new BitSet();
  private final BitSet untold = new BitSet();
  private final BitSet emptied = new BitSet();

  /** Numbers the batches of added buckets. It includes the one that is still {@link #untold}. */
  private long serial;

  private long nextSweepAt = Long.MIN_VALUE;

  public Interests(Clock clock, Scheduler scheduler) {
    this.clock = clock;
    this.scheduler = scheduler;
  }

  /** A channel or pattern has got its first subscriber on this node. */
  public void add(byte[] name, boolean pattern) {
    int bucket = bucket(name, pattern);
    topicsByBucket.merge(bucket, 1, Integer::sum);
    emptied.clear(bucket);
    if (!wanted.get(bucket) && !publishers.isEmpty()) {
      if (untold.isEmpty()) {
        serial++;
        scheduler.endOfTurn(this::tellAdditions);
      }
      untold.set(bucket);
    }
    wanted.set(bucket);
  }

  /** It has lost its last one. */
  public void remove(byte[] name, boolean pattern) {
    int bucket = bucket(name, pattern);
    if (topicsByBucket.computeIfPresent(bucket, (_, count) -> count == 1 ? null : count - 1)
        == null) {
      emptied.set(bucket);
    }
  }

  /** Whether every node within reach sends the messages of all that has been added. */
  public boolean areKnown() {
    return isKnown(serial);
  }

  /** Runs a task once what has been added so far {@linkplain #areKnown is known}, and in order. */
  public void whenKnown(Runnable task) {
    waiters.add(new Waiter(serial, clock.millis() + PATIENCE_MILLIS, task));
  }

  void publishedOn(BusLink link) {
    if (!publishers.containsKey(link)) {
      // Ends the open batch, or the newcomer would seem to know what is yet added to it.
      tellAdditions();
      Publisher publisher = new Publisher();
      publisher.confirmed = serial;
      publishers.put(link, publisher);
      link.send(new Packet.Interest(serial, list(wanted), List.of()));
    }
  }

  void confirmedOn(BusLink link, long confirmed) {
    Publisher publisher = publishers.get(link);
    if (publisher != null) {
      publisher.confirmed = Math.max(publisher.confirmed, confirmed);
      publisher.overdue &= publisher.confirmed < serial;
      release();
    }
  }

  void tick() {
    long now = clock.millis();
    publishers.keySet().removeIf(link -> !link.isOpen());
    Waiter oldest = waiters.peek();
    if (oldest != null && oldest.deadline() <= now) {
      publishers.values().forEach(each -> each.overdue |= each.confirmed < oldest.serial());
    }
    release();
    if (now >= nextSweepAt && untold.isEmpty() && !emptied.isEmpty()) {
      nextSweepAt = now + SWEEP_MILLIS;
      wanted.andNot(emptied);
      tell(new Packet.Interest(serial, List.of(), list(emptied)));
      emptied.clear();
    }
  }

  private void tellAdditions() {
    if (!untold.isEmpty()) {
      tell(new Packet.Interest(serial, list(untold), List.of()));
      untold.clear();
    }
  }

  private void tell(Packet.Interest change) {
    publishers.keySet().forEach(link -> link.send(change));
  }

  private void release() {
    while (!waiters.isEmpty() && isKnown(waiters.element().serial())) {
      waiters.remove().task().run();
    }
  }

  private boolean isKnown(long batch) {
    for (Map.Entry<BusLink, Publisher> each : publishers.entrySet()) {
      Publisher publisher = each.getValue();
      if (publisher.confirmed < batch && !publisher.overdue && each.getKey().isOpen()) {
        return false;
      }
    }
    return true;
  }

  private static int bucket(byte[] name, boolean pattern) {
    return pattern ? Buckets.ofPattern(name) : Buckets.ofChannel(name);
  }

  private static List<Integer> list(BitSet buckets) {
    return buckets.stream().boxed().toList();
  }
}
