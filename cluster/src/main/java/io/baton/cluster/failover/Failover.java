package io.baton.cluster.failover;

import io.baton.cluster.failover.Election.Kind;
import io.baton.cluster.membership.Bus;
import io.baton.cluster.membership.FailoverHost;
import io.baton.cluster.membership.FailoverHost.SyncRole;
import io.baton.cluster.membership.Member;
import io.baton.cluster.membership.Shards;
import io.baton.cluster.membership.Topology;
import io.baton.cluster.model.Claim;
import io.baton.cluster.model.FailoverPoint;
import io.baton.cluster.model.NodeId;
import io.baton.cluster.model.SafetyRule;
import io.baton.cluster.model.Signal;
import io.baton.cluster.wire.Message;
import io.baton.protocol.SlotSet;
import io.baton.protocol.peer.Promotion;
import java.util.Comparator;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Runs this node's part in replacing a primary: a replica's {@link Election}, a primary's {@link
 * ManualFailover} or {@link RestartRecovery}, and its vote. Each step runs as soon as the message
 * that allows it arrives. Ticks only retry and time out.
 */
public final class Failover {
  private final Bus bus;
  private final Topology topology;
  private final Member myself;
  private final FailoverHost host;
  private final Shards shards;
  private final Quorum quorum;
  private final Eligibility eligibility;
  private final Doubts doubts;
  private final Registers registers;
  private final Voter voter;
  private final ReplicaMigration migration;
  private final Diagnosis diagnosis;

  private @Nullable Election election;
  private @Nullable ManualFailover manualFailover;
  private @Nullable RestartRecovery recovery;
  private @Nullable Member nominee;
  private boolean seekingTarget;

  public Failover(Bus bus) {
    this.bus = bus;
    shards = bus.shards();
    topology = bus.topology();
    myself = topology.myself();
    host = bus.host().failover();
    quorum = new Quorum(topology, bus.host(), bus.clock());
    eligibility = new Eligibility(bus);
    doubts = new Doubts(bus);
    registers = new Registers(bus, doubts);
    voter = new Voter(bus, shards, registers, doubts);
    migration = new ReplicaMigration(bus);
    diagnosis = new Diagnosis(bus, quorum, registers);
  }

  public Registers registers() {
    return registers;
  }

  /** How many other replicas of this one's primary have more of its stream. */
  public int rank() {
    return RankDelay.betterSiblings(topology, bus.host());
  }

  /** Says that this node's place in the in-sync set has changed. */
  public void syncRoleChanged() {
    advance();
  }

  /** Has the shard's nodes tell each other their offsets. */
  public void pingShard() {
    shards.peers().forEach(peer -> peer.contact().pingSoon());
    bus.flushSoon();
  }

  /** CLUSTER FAILOVER, on a replica. It joins one that is under way. */
  public void plan() {
    if (election == null) {
      stand(Kind.PLANNED);
      advance();
    }
  }

  /** CLUSTER FAILOVER FORCE, on a replica. */
  public void force() {
    if (election == null || election.kind != Kind.FORCED) {
      stand(Kind.FORCED);
      advance();
    }
  }

  /** Either, on a primary that the in-sync set keeps from serving. Says whether this is one. */
  public boolean leadOutOfSync() {
    boolean blocked = host.syncRole() == SyncRole.FOLLOWER && !shards.isDeposed();
    if (blocked) {
      host.overrule();
      advance();
    }
    return blocked;
  }

  /** CLUSTER FAILOVER TAKEOVER, on a replica. */
  public void takeOver() {
    promote(bus.epochs().reserve(0), Promotion.Cause.FORCED);
  }

  /** Starts or stops asking the best replica to take over. Returns whether one is being asked. */
  public boolean seekTarget(boolean seek) {
    seekingTarget = seek;
    advance();
    return nominee != null;
  }

  /** Whether a replica of this primary may stand in an election. */
  public boolean mayTakeOver(NodeId id) {
    Member replica = topology.member(id);
    return replica != null && myself.id().equals(replica.primaryId()) && mayTakeOver(replica);
  }

  private boolean mayTakeOver(Member replica) {
    return replica.isBaton() && RankDelay.mayStand(replica) && host.mayHandOverTo(replica.id());
  }

  /** Whether this is a primary that has restarted, and may not yet serve or feed anyone. */
  public boolean isRecovering() {
    return recovery != null;
  }

  /** Whether this primary's stream has ended, for a replica to take over from there. */
  public boolean isSealed() {
    return manualFailover != null && manualFailover.isOffered();
  }

  /** Whether this is a primary that is neither stepping down nor known to be replaced. */
  public boolean isInCharge() {
    return myself.isPrimary() && recovery == null && manualFailover == null && !shards.isDeposed();
  }

  /** Whether any node has reported that this primary was replaced. */
  public boolean isDeposed() {
    return shards.isDeposed();
  }

  /** Whether this node may have been replaced, or be on the small side of a partition. */
  public boolean isCutOff() {
    return shards.isDeposed() || !quorum.isInTouch();
  }

  /** Why a failed primary is not being replaced, or empty. */
  public String blockedReason() {
    return diagnosis.blockedReason();
  }

  /**
   * The primary is about to take this epoch, which would beat a ballot that was opened earlier. So
   * any such ballot is dropped.
   */
  public void adoptEpoch(long epoch) {
    topology.observeEpoch(epoch);
    if (election != null && host.keeps(SafetyRule.REPLICA_DROPS_ITS_BALLOT)) {
      election.withdraw();
    }
  }

  /** This replica has applied more of the stream. */
  public void fed() {
    if (election != null) {
      advance();
    }
  }

  public void start() {
    shards.reconcileAll();
    if (myself.isPrimary()) {
      beginRecovery();
    }
  }

  public void tick() {
    doubts.tick();
    registers.tick();
    advance();
    migration.tick();
    diagnosis.tick();
  }

  public void memberFailed(Member member) {
    if (member.id().equals(myself.primaryId())) {
      bus.roster().pingEveryone();
      advance();
    }
  }

  public void hear(Member sender, Message.Notice notice) {
    switch (notice.topic()) {
      case VOTE_REQUEST -> {
        voter.asked(sender, notice.header());
        if (election != null) {
          election.hearRival(notice.header());
        }
      }
      case VOTE -> {
        if (election != null) {
          election.hearVote(sender, notice.header());
          advance();
        }
      }
      case FAILOVER_START -> consent(sender);
    }
  }

  /** Follows every heartbeat of a member. */
  public void heardFrom(Member sender, Message.Header header) {
    doubts.review();
    if (election != null && sender.equals(election.primary)) {
      election.hearPrimary(header);
    }
    if (recovery != null || topology.shardOf(sender).equals(topology.shardOf(myself))) {
      advance();
    }
  }

  /** Others have this replica on record as a primary: it crashed before its promotion was saved. */
  public void recoverPromotion(Claim onRecord) {
    long known = Math.max(myself.claim().epoch(), topology.primaryOf(myself).claim().epoch());
    if (!myself.isPrimary() && onRecord.epoch() > known) {
      election = null;
      shards.promote(onRecord, SlotSet.EMPTY, onRecord.epoch());
      beginRecovery();
    }
  }

  private void advance() {
    eligibility.review(recovery == null);
    if (myself.isPrimary()) {
      advanceAsPrimary();
    } else {
      finishSteppingDown();
      advanceAsReplica();
    }
    assert recovery == null || manualFailover == null : "a primary hands over while it recovers";
    assert myself.isPrimary() ? election == null : recovery == null && manualFailover == null
        : "a step of failover does not fit this node's role";
  }

  private void advanceAsPrimary() {
    election = null;
    if (recovery != null && recovery.mayResume()) {
      recovery = null;
      resume();
      host.releaseClients();
    }
    if (manualFailover != null) {
      manualFailover.advance();
    }
    if (recovery != null) {
      nominate(recovery.target());
    } else if (manualFailover == null) {
      nominate(seekingTarget ? bestReplica() : null);
    }
  }

  private void finishSteppingDown() {
    nominate(null);

    if (manualFailover != null) {
      if (manualFailover.ledTo(topology.primaryOf(myself))) {
        eligibility.handedOver();
      }
      endManualFailover();
    }
    if (recovery != null) {
      recovery = null;
      host.releaseClients();
    }
  }

  private void advanceAsReplica() {
    if (!hasDataFor(election)) {
      election = null;
      return;
    }
    Member primary = topology.primaryOf(myself);
    boolean due =
        switch (host.syncRole()) {
          case OFF -> primary.isFailed() && RankDelay.mayStand(myself);
          case FOLLOWER -> false;
          case LEADER -> !host.isStopping();
        };
    if (election != null && election.isOverdue()) {
      bus.log().warn("The manual failover timed out: {}", election.blockedReason());
      election = null;
    } else if (election != null && !isStillRight(election, primary, due)) {
      election = null;
    }
    if (election == null && due) {
      stand(host.syncRole() == SyncRole.OFF ? Kind.AUTOMATIC : Kind.CLAIMED);
    } else if (election == null
        && primary.signals().contains(Signal.NOMINATED)
        && myself.signals().contains(Signal.HAS_DATA)) {
      stand(Kind.PLANNED);
    }
    if (election != null) {
      election.advance();
    }
  }

  /** Only an operator may put incomplete data in charge. */
  private boolean hasDataFor(@Nullable Election running) {
    return switch (host.data()) {
      case WHOLE -> true;
      case LOADING -> false;
      case INCOMPLETE -> running != null && running.kind == Kind.FORCED;
    };
  }

  private boolean isStillRight(Election running, Member primary, boolean electionDue) {
    return running.primary.equals(primary)
        && !host.isStopping()
        && switch (running.kind) {
          case AUTOMATIC -> electionDue && host.syncRole() == SyncRole.OFF;
          case CLAIMED -> host.syncRole() == SyncRole.LEADER;
          case PLANNED -> !electionDue;
          case FORCED -> true;
        };
  }

  private void stand(Kind kind) {

    election = new Election(bus, quorum, eligibility, kind, this::won);
  }

  private void won(Election winner, long epoch) {
    if (winner.equals(election)
        && hasDataFor(winner)
        && winner.primary.id().equals(myself.primaryId())) {

      promote(
          epoch,
          switch (winner.kind) {
            case AUTOMATIC, CLAIMED -> Promotion.Cause.FAILURE;
            case PLANNED -> Promotion.Cause.PLANNED;
            case FORCED -> Promotion.Cause.FORCED;
          });
    }
  }

  private void promote(long epoch, Promotion.Cause cause) {
    host.promoting(cause);
    election = null;
    boolean inSync = eligibility.isInSync();
    bus.log()
        .info(
            "Replacing {} as {}",
            topology.primaryOf(myself),
            inSync ? "an in-sync replica" : "a replica that was not in sync");
    if (!inSync) {
      bus.host().reached(FailoverPoint.PROMOTING_OUT_OF_SYNC);
    }
    boolean cautious = host.keeps(SafetyRule.PROMOTION_SETTLES_FIRST);
    Claim inheritance = eligibility.inheritance();
    SlotSet unsettled = cautious ? eligibility.unsettled() : SlotSet.EMPTY;
    if (cause == Promotion.Cause.FORCED) {
      // Only now, since a leader on an operator's word would pass for one that has everything.
      host.overrule();
    }
    shards.promote(inheritance, unsettled, epoch);
    eligibility.review(/* serving= */ true);
    host.promoted(inSync && cautious);
  }

  private void beginRecovery() {
    if ((shards.peers().isEmpty() && host.syncRole() == SyncRole.OFF)
        || !host.keeps(SafetyRule.RESTARTED_PRIMARY_YIELDS)) {
      resume();
    } else {
      recovery = new RestartRecovery(bus, quorum, shards);
    }
  }

  private void resume() {
    bus.log().info("Leading this shard with the data that was loaded");
    bus.host().reached(FailoverPoint.RESUMED_AFTER_RESTART);
    host.resumed();
  }

  private @Nullable Member bestReplica() {
    return topology.replicasOf(myself).stream()
        .filter(this::mayTakeOver)
        .filter(replica -> replica.contact().isConnected())
        .max(Comparator.comparingLong(replica -> replica.replicationOffset()))
        .orElse(null);
  }

  private void nominate(@Nullable Member replica) {
    if (nominee != null && !nominee.equals(replica)) {
      nominee.contact().setSignals(Set.of());
    }
    if (replica != null && !replica.equals(nominee)) {
      bus.log().info("Asking {} to take over", replica);
      bus.host().reached(FailoverPoint.TARGET_NOMINATED);
      signal(replica, Set.of(Signal.NOMINATED));
    }
    nominee = replica;
  }

  /** A replica that is refused asks again, so a move's handover can end first. */
  private void consent(Member replica) {
    if (recovery != null && replica.equals(nominee)) {
      signal(replica, Set.of(Signal.NOMINATED, Signal.PAUSED));
      return;
    }
    if (isInCharge()
        && myself.id().equals(replica.primaryId())
        && host.mayHandOverTo(replica.id())
        && !bus.host().awaitsListenersOn(replica)
        && host.windDown()
        && canSettleOpenMoves(replica)) {
      nominate(null);
      manualFailover = new ManualFailover(bus, quorum, shards, replica, this::endManualFailover);
    }
    ManualFailover consented = manualFailover;
    if (consented != null && consented.target.equals(replica)) {
      // A reply that still waited when this node stepped down could never be sent.
      host.whenCommitted(
          () -> {
            if (consented.equals(manualFailover) && consented.isOffered()) {
              signal(replica, Set.of(Signal.PAUSED));
            }
          });
    }
  }

  private void endManualFailover() {
    if (manualFailover != null) {
      manualFailover.end();
      manualFailover = null;
    }
  }

  private void signal(Member replica, Set<Signal> signals) {
    replica.contact().setSignals(signals);
    replica.contact().pingSoon();
    bus.flushSoon();
  }

  /** A successor that is not in sync would abort a move whose slots this shard has served. */
  private boolean canSettleOpenMoves(Member replica) {
    return host.isInSync(replica.id()) || host.streamState().unsettled().isEmpty();
  }
}
