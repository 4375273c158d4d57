package io.baton.cluster.membership;

import io.baton.cluster.model.Claim;
import io.baton.cluster.model.NodeId;
import io.baton.protocol.SlotSet;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Records each node's claim, and derives the owners of slots from the claims.
 *
 * <p>A slot belongs to the claimant with the highest epoch. When nobody claims it, its last owner
 * stays. So a slot has an owner even after a move's source has stopped claiming it and before the
 * target has begun.
 *
 * <p>This node claims its own slots, except those that a move has <i>withheld</i> and those that
 * are <i>suspended</i> because a third node reported a rival's higher claim. Such a report may be
 * stale, and losing a slot deletes its keys. So a slot is lost only when the rival itself claims
 * it.
 */
public final class Ownership {
  /** A tie lasts until the collision is settled, and the lower ID is the one that will win it. */
  private static final Comparator<Member> BEST_FIRST =
      Comparator.comparingLong((Member member) -> -member.claim.epoch())
          .thenComparing(member -> !member.isMyself())
          .thenComparing(Member::id);

  private final Topology topology;
  private final Member myself;
  private final ClusterHost host;

  /** My suspended slots, under the rival that is said to serve them. */
  private final Map<NodeId, SlotSet> disputes = new TreeMap<>();

  private SlotSet withheld = SlotSet.EMPTY;
  private long myRevision;

  Ownership(Topology topology, ClusterHost host) {
    this.topology = topology;
    this.myself = topology.myself();
    this.host = host;
  }

  /** Goes up whenever this node's claim changes. */
  long myRevision() {
    return myRevision;
  }

  SlotSet suspended() {
    SlotSet all = SlotSet.EMPTY;
    for (SlotSet slots : disputes.values()) {
      all = all.union(slots);
    }
    return all;
  }

  /**
   * Takes a claim from the node that makes it, unless a higher epoch is on record for that node.
   */
  void hearFirstHand(Member sender, Claim claim) {
    if (claim.epoch() < sender.claim.epoch()) {
      return;
    }
    SlotSet disputed = disputes.remove(sender.id());
    if (disputed == null && claim.equals(sender.claim)) {
      return;
    }
    SlotSet lost = outbid(claim);
    if (disputed != null) {
      lost = lost.union(disputed.intersection(claim.slots()).minus(withheld));
      topology.changed();
    }
    record(sender, claim);
    topology.setMySlots(topology.mySlots().minus(lost));
    dropDisputes(lost);
    advertise(myself.claim.epoch());
    if (!lost.isEmpty()) {
      host.slotsLost(lost);
    }
  }

  /** Takes a third node's report of a claim, if it is newer than the record. */
  void hearSecondHand(Member subject, Claim claim) {
    if (claim.epoch() > subject.claim.epoch()) {
      subject.primary = true;
      subject.primaryId = null;
      record(subject, claim);
      dispute(subject, outbid(claim));
      advertise(myself.claim.epoch());
    }
  }

  /** Takes a claim from the cluster file. This node's own must be restored first. */
  void restore(Member member, Claim claim, SlotSet suspended) {
    record(member, claim);
    dispute(member, outbid(claim).union(suspended.intersection(claim.slots())));
    advertise(myself.claim.epoch());
  }

  /** Ends a node's claim. Slots that nobody else claims pass to the successor, or have no owner. */
  void retire(Member member, @Nullable Member successor) {
    disputes.remove(member.id());
    record(member, new Claim(member.claim.epoch(), SlotSet.EMPTY));
    advertise(myself.claim.epoch());
    topology.assign(member.owned, successor);
  }

  public void claim(SlotSet slots, long epoch) {
    long myEpoch = Math.max(myself.claim.epoch(), epoch);
    topology.setMySlots(topology.mySlots().union(slots));
    withheld = withheld.minus(slots);
    dropDisputes(slots);
    for (Member rival : topology.members()) {
      if (rival.claim.epoch() > myEpoch) {
        dispute(rival, rival.claim.slots().intersection(slots));
      }
    }
    advertise(myEpoch);
    topology.changed();
  }

  /** Takes over a primary's claim. What a rival is said to have taken from it is suspended. */
  void inherit(Claim predecessor, SlotSet unsettled, long epoch) {
    SlotSet ownedByShard =
        topology.members().stream()
            .filter(member -> member.shardId.equals(myself.shardId))
            .map(member -> member.owned)
            .reduce(SlotSet.EMPTY, SlotSet::union);
    topology.setMySlots(predecessor.slots().union(unsettled.intersection(ownedByShard)));
    withheld = unsettled.intersection(topology.mySlots());
    for (Member rival : rivalsOf(predecessor)) {
      dispute(rival, rival.claim.slots().intersection(predecessor.slots()).minus(withheld));
    }
    advertise(epoch);
    topology.assign(withheld.intersection(ownedByShard), myself);
  }

  /** Gives every slot to the primary that has replaced this one. */
  void resign(Member successor) {
    disown(topology.mySlots().union(myself.owned), successor.id());
  }

  /** The members that claim any of these slots at a higher epoch. */
  public List<Member> rivalsOf(Claim claim) {
    return topology.members().stream()
        .filter(member -> member.claim.epoch() > claim.epoch())
        .filter(member -> member.claim.slots().intersects(claim.slots()))
        .toList();
  }

  public void withhold(SlotSet slots) {
    withheld = withheld.union(slots.intersection(topology.mySlots()));
    advertise(myself.claim.epoch());
  }

  public void disown(SlotSet slots, NodeId successor) {
    topology.setMySlots(topology.mySlots().minus(slots));
    withheld = withheld.minus(slots);
    dropDisputes(slots);
    advertise(myself.claim.epoch());
    SlotSet unclaimed = deriveOwners(slots);
    topology.assign(unclaimed, successor.equals(myself.id()) ? null : topology.member(successor));
  }

  /** Leaves slots with no owner, until some node's next heartbeat claims them. */
  public void unassign(SlotSet slots) {
    disown(slots, myself.id());
    for (Member member : topology.members()) {
      if (member.claim.slots().intersects(slots)) {
        record(member, new Claim(member.claim.epoch(), member.claim.slots().minus(slots)));
      }
    }
    topology.assign(slots, null);
  }

  /**
   * The members whose claims a node must be told of, given what it claimed: owners that outbid it,
   * and the node itself if it has forgotten its own epoch.
   */
  List<Member> correctionsFor(Member sender, Claim claim) {
    List<Member> corrections = new ArrayList<>();
    SlotSet contested = claim.slots().minus(sender.owned);
    if (!contested.isEmpty()) {
      for (Member owner : topology.members()) {
        if (owner.claim.epoch() > claim.epoch()
            && owner.owned.intersection(owner.claim.slots()).intersects(contested)) {
          corrections.add(owner);
        }
      }
    }
    if (claim.epoch() < sender.claim.epoch()) {
      corrections.add(sender);
    }
    return corrections;
  }

  /** My slots that a rival's claim beats. */
  private SlotSet outbid(Claim rival) {
    return rival.epoch() > myself.claim.epoch()
        ? topology.mySlots().minus(withheld).intersection(rival.slots())
        : SlotSet.EMPTY;
  }

  private void dispute(Member rival, SlotSet slots) {
    if (!slots.isEmpty()) {
      disputes.merge(rival.id(), slots, SlotSet::union);
    }
  }

  private void dropDisputes(SlotSet slots) {
    for (Map.Entry<NodeId, SlotSet> dispute : disputes.entrySet()) {
      dispute.setValue(dispute.getValue().minus(slots));
    }
  }

  private void advertise(long epoch) {
    assert withheld.minus(topology.mySlots()).isEmpty() : "a withheld slot is not mine";
    assert myself.primary || topology.mySlots().isEmpty() : "a replica has slots";
    SlotSet slots = topology.mySlots().minus(withheld).minus(suspended());
    if (epoch != myself.claim.epoch() || !slots.equals(myself.claim.slots())) {
      myRevision++;
      record(myself, new Claim(epoch, slots));
    }
  }

  private void record(Member member, Claim claim) {
    Claim old = member.claim;
    assert claim.epoch() >= old.epoch() : "the epoch of " + member + " goes back";
    member.claim = claim;
    if (claim.epoch() != old.epoch()) {
      topology.observeEpoch(claim.epoch());
      topology.changed();
    }
    deriveOwners(old.slots().union(claim.slots()));
  }

  /** Gives each of the slots to its best claimant, and returns those that nobody claims. */
  private SlotSet deriveOwners(SlotSet slots) {
    List<Member> claimants = new ArrayList<>();
    for (Member member : topology.members()) {
      if (member.claim.slots().intersects(slots)) {
        claimants.add(member);
      }
    }
    claimants.sort(BEST_FIRST);
    SlotSet unclaimed = slots;
    for (Member claimant : claimants) {
      topology.assign(unclaimed.intersection(claimant.claim.slots()), claimant);
      unclaimed = unclaimed.minus(claimant.claim.slots());
    }
    return unclaimed;
  }
}
