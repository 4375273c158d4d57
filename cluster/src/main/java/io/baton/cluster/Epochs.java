package io.baton.cluster;

import io.baton.protocol.SlotSet;
import org.slf4j.Logger;

/** Raises this node's epoch when the bus calls for it, as soon as the host allows. */
final class Epochs {
  private final Topology topology;
  private final Ownership ownership;
  private final ClusterHost host;
  private final Logger log;
  private long rememberedByOthers;

  Epochs(Topology topology, Ownership ownership, ClusterHost host, Logger log) {
    this.topology = topology;
    this.ownership = ownership;
    this.host = host;
    this.log = log;
  }

  long reserve(long above) {
    long highest = Math.max(topology.currentEpoch(), above);
    topology.observeEpoch(Math.min(highest, Long.MAX_VALUE - 1) + 1);
    return topology.currentEpoch();
  }

  /** Of two primaries with one epoch, the one with the lower ID takes a new one. */
  void settleCollisionWith(Member other) {
    Member myself = topology.myself();
    if (other.heard
        && other.primary
        && myself.primary
        && other.claim.epoch() == myself.claim.epoch()
        && myself.id().compareTo(other.id()) < 0
        && host.mayChangeEpoch()) {
      ownership.claim(SlotSet.EMPTY, reserve(0));
      log.debug("Shared an epoch with {}; mine is now {}", other, myself.claim.epoch());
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
  }

  /** Does what had to wait for the host. */
  void tick() {
    recover(rememberedByOthers);
    topology.members().forEach(this::settleCollisionWith);
  }
}
