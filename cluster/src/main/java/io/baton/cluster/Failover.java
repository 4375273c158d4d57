package io.baton.cluster;

import io.baton.cluster.Candidacy.Kind;
import io.baton.protocol.SlotSet;
import java.util.Comparator;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Runs this node's part in replacing a primary: a replica's {@link Candidacy}, a primary's {@link
 * Succession} or {@link Comeback}, and its vote. Each step follows the message that allows it;
 * ticks only repeat and give up.
 */
public final class Failover {
  private final Bus bus;
  private final Topology topology;
  private final Member myself;
  private final FailoverHost host;
  private final Shards shards;
  private final Quorum quorum;
  private final Standing standing;
  private final Voter voter;
  private final ReplicaMigration migration;
  private final Diagnosis diagnosis;
  private final Runnable tendLinksSoon;
  private @Nullable Candidacy candidacy;
  private @Nullable Succession succession;
  private @Nullable Comeback comeback;
  private @Nullable Member nominee;
  private boolean seekingHeir;

  Failover(Bus bus, Shards shards, Runnable tendLinksSoon) {
    this.bus = bus;
    this.shards = shards;
    this.tendLinksSoon = tendLinksSoon;
    topology = bus.topology();
    myself = topology.myself();
    host = bus.host().failover();
    quorum = new Quorum(topology, bus.host(), bus.clock());
    standing = new Standing(topology, bus.host());
    voter = new Voter(bus, shards);
    migration = new ReplicaMigration(bus);
    diagnosis = new Diagnosis(bus, quorum);
  }

  /** CLUSTER FAILOVER, on a replica. It joins one that is under way. */
  public void plan() {
    if (candidacy == null) {
      stand(Kind.PLANNED);
      advance();
    }
  }

  /** CLUSTER FAILOVER FORCE, on a replica. */
  public void force() {
    if (candidacy == null || candidacy.kind != Kind.FORCED) {
      stand(Kind.FORCED);
      advance();
    }
  }

  /** CLUSTER FAILOVER TAKEOVER, on a replica. */
  public void takeOver() {
    promote(bus.epochs().reserve(0));
  }

  /** Starts or stops asking the best replica to take over. Returns whether one is being asked. */
  public boolean seekHeir(boolean seek) {
    seekingHeir = seek;
    advance();
    return nominee != null;
  }

  /** Whether a replica of this primary may stand in an election. */
  public boolean mayTakeOver(NodeId id) {
    Member replica = topology.member(id);
    return replica != null && myself.id().equals(replica.primaryId) && mayTakeOver(replica);
  }

  private static boolean mayTakeOver(Member replica) {
    return replica.isBaton() && Turn.mayStand(replica);
  }

  /** Whether this is a primary that has restarted, and may not yet serve or feed anyone. */
  public boolean isComingBack() {
    return comeback != null;
  }

  /** Whether this primary's stream has ended, for a replica to take over from there. */
  public boolean isSealed() {
    return succession != null && succession.isOffered();
  }

  /** Whether this is a primary that is neither stepping down nor known to be replaced. */
  public boolean isInCharge() {
    return myself.primary && comeback == null && succession == null && !shards.isDeposed();
  }

  /** Whether this node may have been replaced, or be on the small side of a partition. */
  public boolean isCutOff() {
    return shards.isDeposed() || !quorum.isInTouch();
  }

  /** Why a failed primary is not being replaced, or empty. */
  public String obstacle() {
    return diagnosis.obstacle();
  }

  /**
   * The stream has named an epoch for the primary. A ballot opened before could be outbid by it.
   */
  public void adoptEpoch(long epoch) {
    topology.observeEpoch(epoch);
    if (candidacy != null && host.keeps(SafetyRule.WITNESS_DROPS_ITS_BALLOT)) {
      candidacy.withdraw();
    }
  }

  /** This replica has applied more of the stream. */
  public void fed() {
    if (candidacy != null) {
      advance();
    }
  }

  void start() {
    shards.reconcileAll();
    if (myself.primary) {
      comeBack();
    }
  }

  void tick() {
    advance();
    migration.tick();
    diagnosis.tick();
  }

  void memberFailed(Member member) {
    if (member.id().equals(myself.primaryId)) {
      bus.roster().pingEveryone();
      advance();
    }
  }

  void hear(Member sender, Message.Notice notice) {
    switch (notice.topic()) {
      case VOTE_REQUEST -> {
        voter.asked(sender, notice.header());
        if (candidacy != null) {
          candidacy.hearRival(notice.header());
        }
      }
      case VOTE -> {
        if (candidacy != null) {
          candidacy.hearVote(sender, notice.header());
          advance();
        }
      }
      case FAILOVER_START -> consent(sender);
    }
  }

  /** Follows every heartbeat of a member. */
  void heardFrom(Member sender, Message.Header header) {
    if (candidacy != null && sender.equals(candidacy.primary)) {
      candidacy.hearPrimary(header);
    }
    if (comeback != null || topology.shardOf(sender).equals(topology.shardOf(myself))) {
      advance();
    }
  }

  /** Others have this replica on record as a primary: it crashed before its promotion was saved. */
  void recoverPromotion(Claim onRecord) {
    long known = Math.max(myself.claim.epoch(), topology.primaryOf(myself).claim.epoch());
    if (!myself.primary && onRecord.epoch() > known) {
      candidacy = null;
      shards.promote(onRecord, SlotSet.EMPTY, onRecord.epoch());
      comeBack();
    }
  }

  private void advance() {
    standing.review(comeback == null);
    if (myself.primary) {
      advanceAsPrimary();
    } else {
      finishSteppingDown();
      advanceAsReplica();
    }
  }

  private void advanceAsPrimary() {
    candidacy = null;
    if (comeback != null && comeback.mayResume()) {
      comeback = null;
      resume();
      host.releaseClients();
    }
    if (succession != null) {
      succession.advance();
    }
    if (comeback != null) {
      nominate(comeback.heir());
    } else if (succession == null) {
      nominate(seekingHeir ? bestReplica() : null);
    }
  }

  private void finishSteppingDown() {
    nominate(null);
    if (succession != null) {
      if (succession.ledTo(topology.primaryOf(myself))) {
        standing.handedOver();
      }
      endSuccession();
    }
    if (comeback != null) {
      comeback = null;
      host.releaseClients();
    }
  }

  private void advanceAsReplica() {
    Member primary = topology.primaryOf(myself);
    boolean due = primary.isFailed() && Turn.mayStand(myself);
    if (candidacy != null && candidacy.isOverdue()) {
      bus.log().warn("The manual failover timed out: {}", candidacy.obstacle());
      candidacy = null;
    } else if (candidacy != null && !isStillRight(candidacy, primary, due)) {
      candidacy = null;
    }
    if (candidacy == null && due) {
      stand(Kind.AUTOMATIC);
    } else if (candidacy == null
        && primary.signals.contains(Signal.NOMINATED)
        && myself.signals.contains(Signal.HAS_DATA)) {
      stand(Kind.PLANNED);
    }
    if (candidacy != null) {
      candidacy.advance();
    }
  }

  private boolean isStillRight(Candidacy running, Member primary, boolean electionDue) {
    return running.primary.equals(primary)
        && !host.isStopping()
        && switch (running.kind) {
          case AUTOMATIC -> electionDue;
          case PLANNED -> !electionDue;
          case FORCED -> true;
        };
  }

  private void stand(Kind kind) {
    candidacy = new Candidacy(bus, quorum, standing, kind, this::won);
  }

  private void won(Candidacy winner, long epoch) {
    if (winner.equals(candidacy) && winner.primary.id().equals(myself.primaryId)) {
      promote(epoch);
    }
  }

  private void promote(long epoch) {
    candidacy = null;
    boolean witness = standing.isWitness();
    bus.log()
        .info(
            "Replacing {} as {}",
            topology.primaryOf(myself),
            witness ? "its witness" : "a replica that was not its witness");
    boolean cautious = host.keeps(SafetyRule.PROMOTION_SETTLES_FIRST);
    shards.promote(standing.inheritance(), cautious ? standing.unsettled() : SlotSet.EMPTY, epoch);
    standing.review(/* serving= */ true);
    host.promoted(witness && cautious);
  }

  private void comeBack() {
    if (shards.mates().isEmpty() || !host.keeps(SafetyRule.RESTARTED_PRIMARY_YIELDS)) {
      resume();
    } else {
      comeback = new Comeback(bus, quorum, shards);
    }
  }

  private void resume() {
    bus.log().info("Leading this shard with the data that was loaded");
    host.resumed();
  }

  private @Nullable Member bestReplica() {
    return topology.replicasOf(myself).stream()
        .filter(Failover::mayTakeOver)
        .filter(replica -> replica.contact.isConnected())
        .max(Comparator.comparingLong(replica -> replica.replicationOffset))
        .orElse(null);
  }

  private void nominate(@Nullable Member replica) {
    if (nominee != null && !nominee.equals(replica)) {
      nominee.contact.signals = Set.of();
    }
    if (replica != null && !replica.equals(nominee)) {
      bus.log().info("Asking {} to take over", replica);
      signal(replica, Set.of(Signal.NOMINATED));
    }
    nominee = replica;
  }

  /** A replica that is refused asks again, so a move's handover can end first. */
  private void consent(Member replica) {
    if (comeback != null && replica.equals(nominee)) {
      signal(replica, Set.of(Signal.NOMINATED, Signal.PAUSED));
      return;
    }
    if (isInCharge() && myself.id().equals(replica.primaryId) && host.windDown()) {
      nominate(null);
      succession = new Succession(bus, quorum, shards, replica, this::endSuccession);
    }
    if (succession != null && succession.heir.equals(replica) && succession.isOffered()) {
      signal(replica, Set.of(Signal.PAUSED));
    }
  }

  private void endSuccession() {
    if (succession != null) {
      succession.end();
      succession = null;
    }
  }

  private void signal(Member replica, Set<Signal> signals) {
    replica.contact.signals = signals;
    replica.contact.pingWanted = true;
    tendLinksSoon.run();
  }
}
