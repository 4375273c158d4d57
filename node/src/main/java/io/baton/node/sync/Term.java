package io.baton.node.sync;

import io.baton.cluster.model.SafetyRule;
import io.baton.node.aof.AppendOnlyFile;
import io.baton.node.replication.Replica;
import io.baton.node.replication.Replication;
import io.baton.protocol.peer.InSyncSet;
import io.baton.protocol.peer.InSyncSet.Member;
import io.baton.runtime.Clock;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One spell of a node as a synchronous primary: whom it waits for, how far they have got, and the
 * lease that they grant.
 *
 * <p>The primary writes a heartbeat into its stream ten times a second. A replica that acknowledges
 * one has received it after it was written, and takes over no sooner than a lease after that. The
 * primary waits for every member, so any one of them can end its lease.
 */
final class Term {
  static final long LEASE_MILLIS = 400;
  private static final long BEAT_MILLIS = 100;

  /** A member that gets no further for this long is put out. Pauses of this node do not count. */
  private static final long MAX_SILENCE_MILLIS = 1000;

  /**
   * One whose link has closed has this long to dial again. Alone, the primary could not be
   * replaced.
   */
  private static final long MAX_UNLINKED_MILLIS = 300;

  private static final long LONGEST_TICK_MILLIS = 100;
  private static final long NEVER = Long.MIN_VALUE / 2;

  private final Clock clock;
  private final Replication replication;
  private final AppendOnlyFile log;
  private final SyncElector elector;
  private final Predicate<SafetyRule> keeps;
  private final String token;
  private final List<Awaited> awaited = new ArrayList<>();
  private final Deque<Beat> beats = new ArrayDeque<>();
  private long tickedMillis;
  private long ageMillis;
  private long unservedMillis;
  private long beatMillis = NEVER;

  private record Beat(long offset, long millis) {}

  /** A member, or a node that is about to become one. This node is among them. */
  private static final class Awaited {
    final Member member;

    /** It may be recorded once it has this much, since no later write was committed without it. */
    final long joinOffset;

    long offset = -1;
    long leasedMillis = NEVER;
    long silentMillis;
    long unlinkedMillis;
    boolean wasLinked;
    boolean leaving;
    boolean recorded;

    /** It is recorded, or may be. */
    boolean proposed;

    Awaited(Member member, long joinOffset) {
      this.member = member;
      this.joinOffset = joinOffset;
    }

    boolean is(@Nullable Member node) {
      return node != null && node.token().equals(member.token());
    }
  }

  Term(
      Clock clock,
      Replication replication,
      AppendOnlyFile log,
      SyncElector elector,
      Predicate<SafetyRule> keeps,
      String token) {
    this.clock = clock;
    this.replication = replication;
    this.log = log;
    this.elector = elector;
    this.keeps = keeps;
    this.token = token;
    this.tickedMillis = clock.millis();
  }

  /** Waits for these members from now on, and for no former ones. */
  void recorded(List<Member> members) {
    awaited.removeIf(each -> each.proposed && !members.contains(each.member));
    for (Member member : members) {
      Awaited each = find(member).orElseGet(() -> add(member));
      each.recorded = true;
      each.proposed = true;
    }
    replication.replicas().forEach(this::acknowledged);
  }

  /** For the simulator. */
  void assumeAllHaveTheStream() {
    for (Awaited each : awaited) {
      each.offset = replication.offset();
      each.leasedMillis = clock.millis();
    }
  }

  /** Writes a heartbeat, which also tells the replicas the set. */
  void beat(InSyncSet set, boolean atOnce) {
    long now = clock.millis();
    if ((atOnce
            || (now - beatMillis >= BEAT_MILLIS
                && (awaited.size() > 1 || !replication.replicas().isEmpty())))
        && replication.tellReplicas(set.toString())) {
      beatMillis = now;
      beats.removeIf(beat -> beat.millis <= now - LEASE_MILLIS);
      beats.add(new Beat(replication.offset(), now));
    }
  }

  void acknowledged(Replica replica) {
    if (!replica.has(0)) {
      return;
    }
    for (int i = 0; i < awaited.size(); i++) {
      Awaited each = awaited.get(i);
      if (each.is(replica.member())) {
        long offset = countedOffset(replica, each.member);
        each.silentMillis = offset > each.offset ? 0 : each.silentMillis;
        each.offset = Math.max(each.offset, offset);
        each.leasedMillis = Math.max(each.leasedMillis, lastBeatWithin(replica.ackedOffset()));
        each.wasLinked = true;
        each.leaving |= replica.isLeaving();
      }
    }
  }

  /** How much of the stream all have that are waited for. */
  long sharedOffset() {
    long offset = log.guardsReplies() ? log.syncedOffset() : replication.offset();
    for (int i = 0; i < awaited.size(); i++) {
      Awaited each = awaited.get(i);
      if (each.recorded || keeps.test(SafetyRule.REPLICA_IS_AWAITED_BEFORE_IT_IS_RECORDED)) {
        offset = Math.min(offset, offsetOf(each));
      }
    }
    return offset;
  }

  boolean hasLease() {
    long oldest = clock.millis() - LEASE_MILLIS;
    for (int i = 0; i < awaited.size(); i++) {
      Awaited each = awaited.get(i);
      if (each.proposed && !isMyself(each) && each.leasedMillis <= oldest) {
        return false;
      }
    }
    return true;
  }

  boolean includes(Replica replica) {
    for (int i = 0; i < awaited.size(); i++) {
      if (awaited.get(i).recorded && awaited.get(i).is(replica.member())) {
        return true;
      }
    }
    return false;
  }

  /** For how long this node has run without being able to serve. */
  long unservedMillis() {
    return unservedMillis;
  }

  void tick(boolean isServing) {
    long step = Math.min(clock.millis() - tickedMillis, LONGEST_TICK_MILLIS);
    tickedMillis = clock.millis();
    ageMillis += step;
    unservedMillis = isServing ? 0 : unservedMillis + step;
    for (Awaited each : awaited) {
      each.silentMillis += offsetOf(each) < replication.offset() ? step : 0;
      each.unlinkedMillis =
          each.wasLinked && linkOf(each).isEmpty() ? each.unlinkedMillis + step : 0;
    }
  }

  /** Begins to wait for the nodes that are near enough to become members. */
  void admit(boolean isDurable) {
    awaited.removeIf(each -> !each.proposed && isGone(each));
    // An append-only file that was turned on just now is not waited for.
    var myself = new Member(token, isDurable && log.guardsReplies());
    awaited.removeIf(each -> !each.proposed && isMyself(each) && !each.member.equals(myself));
    if (find(myself).isEmpty()) {
      add(myself);
    }
    for (Replica replica : replication.replicas()) {
      Member its = replica.member();
      if (its != null
          && !replica.isLeaving()
          && find(its).isEmpty()
          && awaited.size() < InSyncSet.MAX_MEMBERS
          && replica.has(0)
          && lastBeatWithin(countedOffset(replica, its))
              > clock.millis() - LEASE_MILLIS + BEAT_MILLIS
          && elector.mayJoin(replica)) {
        add(its);
        acknowledged(replica);
      }
    }
  }

  /** The members that there should be, in the order in which they came. */
  List<Member> wanted() {
    Map<String, Member> byToken = new LinkedHashMap<>();
    for (Awaited each : awaited) {
      if (!isGone(each) && (each.recorded || offsetOf(each) >= each.joinOffset)) {
        byToken.put(each.member.token(), each.member);
      }
    }
    return List.copyOf(byToken.values());
  }

  /** A first set waits a while for the replicas that are there, so that it does not begin alone. */
  boolean mayFound(List<Member> members) {
    return members.stream().anyMatch(member -> member.token().equals(token))
        && (ageMillis >= MAX_SILENCE_MILLIS
            || replication.replicas().stream()
                .filter(replica -> replica.has(0) && replica.knowsSyncMode())
                .allMatch(
                    replica -> replica.member() != null && members.contains(replica.member())));
  }

  void proposing(List<Member> members) {
    awaited.forEach(each -> each.proposed |= members.contains(each.member));
    if (!keeps.test(SafetyRule.REPLICA_IS_RECORDED_OUT_FIRST)) {
      awaited.removeIf(each -> each.recorded && !members.contains(each.member));
    }
  }

  private Awaited add(Member member) {
    awaited.add(new Awaited(member, replication.offset()));
    return awaited.getLast();
  }

  private Optional<Awaited> find(Member member) {
    return awaited.stream().filter(each -> each.member.equals(member)).findFirst();
  }

  private boolean isMyself(Awaited each) {
    return each.member.token().equals(token);
  }

  private boolean isGone(Awaited each) {
    return !isMyself(each)
        && (each.leaving
            || each.silentMillis >= MAX_SILENCE_MILLIS
            || each.unlinkedMillis >= MAX_UNLINKED_MILLIS);
  }

  private Optional<Replica> linkOf(Awaited each) {
    return replication.replicas().stream().filter(replica -> each.is(replica.member())).findAny();
  }

  private long offsetOf(Awaited each) {
    if (!isMyself(each)) {
      return each.offset;
    }
    return each.member.durable() ? log.syncedOffset() : replication.offset();
  }

  private static long countedOffset(Replica replica, Member as) {
    return as.durable() ? replica.syncedOffset() : replica.ackedOffset();
  }

  private long lastBeatWithin(long offset) {
    long millis = NEVER;
    for (Beat beat : beats) {
      millis = beat.offset <= offset ? beat.millis : millis;
    }
    return millis;
  }
}
