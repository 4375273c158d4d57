package io.baton.cluster.membership;

import io.baton.cluster.model.Claim;
import io.baton.cluster.model.NodeId;
import io.baton.protocol.KeySlot;
import io.baton.protocol.SlotSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A live view of the members of the cluster and the owner of each slot. */
public final class Topology {
  private final Member myself;
  private final Runnable onChange;
  private final Map<NodeId, Member> byId = new HashMap<>();
  private final Set<Member> failing = new LinkedHashSet<>();
  private final @Nullable Member[] owners = new Member[KeySlot.COUNT];
  private final OpenSlots openSlots = new OpenSlots(this::changed);
  private List<Member> members = List.of();
  private long rosterDigest;
  private int assignedSlots;
  private int failedSlots;
  private int authenticatedEver;
  private long currentEpoch;
  private SlotSet mySlots = SlotSet.EMPTY;

  Topology(Member myself, Runnable onChange) {
    this.myself = myself;
    this.onChange = onChange;
    insert(myself);
  }

  public Member myself() {
    return myself;
  }

  public @Nullable Member member(NodeId id) {
    return byId.get(id);
  }

  /** Every member, this node included, in the order of their IDs. */
  public List<Member> members() {
    return members;
  }

  /** The members that are suspected or failed. */
  public Collection<Member> failing() {
    return Collections.unmodifiableCollection(failing);
  }

  /** Equal on nodes that know the same members. */
  long rosterDigest() {
    return rosterDigest;
  }

  public @Nullable Member owner(int slot) {
    // The set is a 32nd of the array, and so stays in the cache.
    return myself.owned.contains(slot) ? myself : owners[slot];
  }

  /** The slots whose {@link #owner} is this member. */
  public SlotSet slotsOf(Member member) {
    return member.owned;
  }

  /** The slots that the cluster file gives to this node, suspended and withheld ones included. */
  public SlotSet mySlots() {
    return mySlots;
  }

  public OpenSlots openSlots() {
    return openSlots;
  }

  /** How many slots have an owner. */
  public int assignedSlots() {
    return assignedSlots;
  }

  /** How many slots have an owner that has failed. */
  public int failedSlots() {
    return failedSlots;
  }

  /** Whether every slot has an owner that has not failed. */
  public boolean isFullyCovered() {
    return assignedSlots - failedSlots == KeySlot.COUNT;
  }

  /** CLUSTER INFO's {@code cluster_state}. Every command with a key asks, so it reads counters. */
  public boolean isUp(boolean requireFullCoverage) {
    return requireFullCoverage ? isFullyCovered() : assignedSlots > 0;
  }

  /** How many primaries have slots, failed ones included. */
  public int voters() {
    int voters = 0;
    for (Member member : members) {
      voters += member.isVoter() ? 1 : 0;
    }
    return voters;
  }

  /** The other members that have never proved a password on the bus. */
  public Set<NodeId> unauthenticatedMembers() {
    return members.stream()
        .filter(each -> !each.isMyself() && !each.authenticated)
        .map(Member::id)
        .collect(Collectors.toSet());
  }

  public List<Member> replicasOf(Member primary) {
    return members.stream().filter(each -> primary.id().equals(each.primaryId)).toList();
  }

  /** The member that speaks for this one's shard: its primary if that is known, or else itself. */
  public Member primaryOf(Member member) {
    return member.primaryId == null ? member : byId.getOrDefault(member.primaryId, member);
  }

  /** The primary of a shard, or of several the one with the highest epoch. */
  public @Nullable Member leaderOf(NodeId shard) {
    Member leader = null;
    for (Member member : members) {
      if (member.primary
          && member.shardId.equals(shard)
          && (leader == null || member.claim.epoch() > leader.claim.epoch())) {
        leader = member;
      }
    }
    return leader;
  }

  public NodeId shardOf(Member member) {
    return primaryOf(member).shardId;
  }

  /** The highest epoch that this node has seen or reserved. */
  public long currentEpoch() {
    return currentEpoch;
  }

  /** Reports a change that belongs in the cluster file, or that other nodes should hear of. */
  void changed() {
    onChange.run();
  }

  public void observeEpoch(long epoch) {
    if (epoch > currentEpoch) {
      currentEpoch = epoch;
      changed();
    }
  }

  void setMySlots(SlotSet slots) {
    if (!slots.equals(mySlots)) {
      mySlots = slots;
      changed();
    }
  }

  void setAuthenticated(Member member, boolean authenticated) {
    if (member.authenticated != authenticated) {
      member.authenticated = authenticated;
      authenticatedEver += authenticated ? 1 : 0;
      changed();
    }
  }

  /** Goes up whenever a member becomes authenticated. */
  int authenticatedEver() {
    return authenticatedEver;
  }

  void setHealth(Member member, Health.State state) {
    failedSlots -= member.isFailed() ? member.owned.size() : 0;
    member.health.state = state;
    if (member.isFailing()) {
      failing.add(member);
    } else {
      failing.remove(member);
    }
    failedSlots += member.isFailed() ? member.owned.size() : 0;
  }

  /** Makes this node, which must know no other, one that the cluster has never seen. */
  void renew(NodeId id) {
    members = List.of();
    byId.clear();
    rosterDigest = 0;
    myself.id = id;
    myself.claim = Claim.NONE;
    currentEpoch = 0;
    add(myself);
  }

  void add(Member member) {
    insert(member);
    changed();
  }

  private void insert(Member member) {
    List<Member> sorted = new ArrayList<>(members);
    sorted.add(
        -1 - Collections.binarySearch(sorted, member, Comparator.comparing(Member::id)), member);
    members = List.copyOf(sorted);
    byId.put(member.id(), member);
    rosterDigest += member.id().digest();
  }

  void remove(Member member) {
    assign(member.owned, null);
    byId.remove(member.id());
    failing.remove(member);
    members = members.stream().filter(each -> !each.equals(member)).toList();
    rosterDigest -= member.id().digest();
    changed();
  }

  void assign(SlotSet slots, @Nullable Member owner) {
    SlotSet moved = owner == null ? slots : slots.minus(owner.owned);
    if (moved.isEmpty()) {
      return;
    }
    for (Member member : members) {
      if (member.owned.intersects(moved)) {
        int taken = member.owned.intersection(moved).size();
        assignedSlots -= taken;
        failedSlots -= member.isFailed() ? taken : 0;
        member.owned = member.owned.minus(moved);
      }
    }
    if (owner != null) {
      owner.owned = owner.owned.union(moved);
      assignedSlots += moved.size();
      failedSlots += owner.isFailed() ? moved.size() : 0;
    }
    for (SlotSet.Range range : moved.ranges()) {
      Arrays.fill(owners, range.first(), range.last() + 1, owner);
    }
    assert countersAreRight() : "the slot counters disagree with the members";
    changed();
  }

  /** No slot has two owners, and the totals are those of the members. */
  private boolean countersAreRight() {
    SlotSet owned = SlotSet.EMPTY;
    int assigned = 0;
    int failed = 0;
    for (Member member : members) {
      owned = owned.union(member.owned);
      assigned += member.owned.size();
      failed += member.isFailed() ? member.owned.size() : 0;
    }
    return assigned == owned.size() && assigned == assignedSlots && failed == failedSlots;
  }
}
