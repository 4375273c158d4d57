package io.baton.cluster.membership;

import io.baton.cluster.model.SafetyRule;
import io.baton.protocol.SlotSet;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;

/** Raises this node's epoch when the bus calls for it, as soon as the host allows. */
public final class Epochs {
  private final Topology topology;
  private final Ownership ownership;
  private final ClusterHost host;
  private final Logger log;
  private final List<Runnable> awaitingRaise = new ArrayList<>();
  private long raisingTo;
  private long rememberedByOthers;

  Epochs(Topology topology, Ownership ownership, ClusterHost host, Logger log) {
    this.topology = topology;
    this.ownership = ownership;
    this.host = host;
    this.log = log;
  }

  public long reserve(long above) {
    long highest = Math.max(topology.currentEpoch(), above);
    topology.observeEpoch(Math.min(highest, Long.MAX_VALUE - 1) + 1);
    return topology.currentEpoch();
  }

  /**
   * Gives this primary an epoch above all that it knows, without an election. Its in-sync replicas
   * adopt the number first. Otherwise a primary that was paused here could wake up with a higher
   * epoch than the replica that had replaced it.
   */
  public void raise(Runnable then) {
    awaitingRaise.add(then);
    proposeRaise();
  }

  /** Of two primaries with one epoch, the one with the lower ID takes a new one. */
  void settleCollisionWith(Member other) {
    Member myself = topology.myself();
    if (other.heard
        && other.primary
        && myself.primary
        && other.claim.epoch() == myself.claim.epoch()
        && myself.id().compareTo(other.id()) < 0
        && awaitingRaise.isEmpty()
        && host.mayChangeEpoch()) {
      raise(
          () -> log.debug("Shared an epoch with {}; mine is now {}", other, myself.claim.epoch()));
    }
  }

  /** Returns to an epoch that this node announced, and then lost in a crash. */
  void recover(long epoch) {
    rememberedByOthers = Math.max(rememberedByOthers, epoch);
    Member myself = topology.myself();
    if (myself.primary && rememberedByOthers > myself.claim.epoch() && host.mayChangeEpoch()) {
      ownership.claim(SlotSet.EMPTY, rememberedByOthers);
      log.info("Took back epoch {}, which other nodes have on record for me", rememberedByOthers);
    }
  }

  void reset() {
    rememberedByOthers = 0;
    raisingTo = 0;
    awaitingRaise.clear();
  }

  /** Does what had to wait for the host. */
  void tick() {
    recover(rememberedByOthers);
    proposeRaise();
    topology.members().forEach(this::settleCollisionWith);
  }

  private void proposeRaise() {
    Member myself = topology.myself();
    if (!myself.primary) {
      awaitingRaise.clear();
      raisingTo = 0;
    }
    if (awaitingRaise.isEmpty() || raisingTo > myself.claim.epoch() || !host.mayChangeEpoch()) {
      return;
    }
    long epoch = reserve(0);
    List<Runnable> covered = List.copyOf(awaitingRaise);
    raisingTo = epoch;
    if (host.failover().keeps(SafetyRule.EPOCH_IS_REPLICATED_FIRST)) {
      host.failover().recordEpoch(epoch, () -> finishRaise(epoch, covered));
    } else {
      finishRaise(epoch, covered);
    }
  }

  /** If a handover has begun meanwhile, a later tick starts over. */
  private void finishRaise(long epoch, List<Runnable> covered) {
    if (epoch == raisingTo) {
      raisingTo = 0;
      if (host.mayChangeEpoch() && epoch > topology.myself().claim.epoch()) {
        ownership.claim(SlotSet.EMPTY, epoch);
        awaitingRaise.removeAll(covered);
        covered.forEach(Runnable::run);
      }
    }
  }
}
