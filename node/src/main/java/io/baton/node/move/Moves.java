package io.baton.node.move;

import io.baton.cluster.Cluster;
import io.baton.cluster.membership.Topology;
import io.baton.cluster.model.NodeId;
import io.baton.cluster.move.JobState;
import io.baton.cluster.move.JobState.Phase;
import io.baton.cluster.move.Ledger;
import io.baton.cluster.move.Move;
import io.baton.cluster.move.MoveDriver;
import io.baton.cluster.move.MoveMessage;
import io.baton.cluster.move.Outcome;
import io.baton.cluster.move.Party;
import io.baton.cluster.move.ShardRecord;
import io.baton.cluster.move.SourceSide;
import io.baton.cluster.move.TargetSide;
import io.baton.node.call.CommandException;
import io.baton.node.data.Evictor;
import io.baton.node.data.SlotDatabases;
import io.baton.node.migrate.Transfers;
import io.baton.node.replication.Acks;
import io.baton.node.script.Scripting;
import io.baton.protocol.SlotSet;
import io.baton.protocol.resp.ProtocolException;
import io.baton.runtime.Link;
import io.baton.store.bytes.Bytes;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/** A node's slot moves: those it runs as a primary, and those it follows as a replica. */
public final class Moves {
  private final Scripting scripting;
  private final Evictor evictor;
  private final Runnable onMoveChange;
  private final Cluster cluster;
  private final Logger log;
  private final Topology topology;
  private final ShardJournal journal;
  private final NodeMoveHost shard;
  private final JobList jobs;
  private final Admission admission;
  private final Bandwidth bandwidth;
  private final ScriptRelay scriptRelay;

  /**
   * Begins with the jobs that the cluster file lists.
   *
   * @throws IllegalArgumentException if one of them is damaged
   */
  public Moves(
      NodeMoveHost shard,
      Scripting scripting,
      Evictor evictor,
      Transfers transfers,
      Runnable onMoveChange) {
    this.scripting = scripting;
    this.evictor = evictor;
    this.onMoveChange = onMoveChange;

    this.cluster = shard.cluster();
    this.topology = cluster.topology();
    this.log = shard.environment().log();
    this.shard = shard;
    this.journal = shard.journal();
    this.jobs = shard.jobs();
    this.admission = new Admission(cluster, shard.environment().host(), evictor, transfers, jobs);
    this.scriptRelay = new ScriptRelay(shard, scripting.cache());
    this.bandwidth = new Bandwidth(shard.settings(), shard.clock());
    Party.notedJobs(cluster).forEach(job -> cluster.withhold(job.move().slots()));
  }

  /** Takes charge after a restart. */
  public void resume() {
    inSyncReplicas().assumeEveryReplica();
    recover();
    claimUnownedKeys();
  }

  /**
   * Takes charge after a promotion. The ledger of a replica that was not in sync may be outdated.
   */
  public void inherit(boolean wasInSync) {
    Party.noteOnly(cluster, wasInSync ? ledger().jobs() : List.of());
    inSyncReplicas().review();
    recover();
  }

  /** Leaves the open jobs to the primary that has replaced this one. */
  public void stepDown() {
    inSyncReplicas().endTerm();
    jobs.open().forEach(job -> job.party().abandon());
    Party.noteOnly(cluster, List.of());
  }

  /** Lists in the cluster file the jobs that this replica is about to inherit. */
  public void noteLedger() {
    Party.noteOnly(cluster, ledger().jobs());
  }

  /** Aborts the jobs that can be aborted, and says whether a successor can take the others. */
  public boolean abortAll(String reason) {
    jobs.open().forEach(job -> job.fail(reason));
    return jobs.open().stream().allMatch(job -> job.party().isSecuring());
  }

  public Acks.Wait whenStillPrimary(Runnable action) {
    return inSyncReplicas().whenTheyStillFollow(action);
  }

  public InSyncReplicas inSyncReplicas() {
    return shard.inSyncReplicas();
  }

  public Ledger ledger() {
    return journal.ledger();
  }

  public boolean isOpen(String id) {
    return jobs.findOpen(id) != null;
  }

  /** Brings the data in line with the cluster file, before the node serves. */
  private void recover() {
    List<JobState> openAtStart = Party.notedJobs(cluster);
    for (JobState stale : List.copyOf(journal.ledger().jobs())) {
      if (openAtStart.stream().noneMatch(noted -> noted.move().equals(stale.move()))) {
        // It ended after the data was saved. Whose the slots became, the cluster file says.
        journal.write(stale.in(Phase.ABORTED));
        journal.write(stale.in(Phase.FORGOTTEN));
      }
    }
    for (JobState noted : openAtStart) {
      JobState loaded = journal.ledger().job(noted.move().id());
      jobs.add(
          switch (noted.side()) {
            case SOURCE -> newExport(SourceSide.recover(shard, noted, loaded));
            case TARGET -> newImport(TargetSide.recover(shard, noted, loaded), 0);
          });
    }
    SlotSet kept =
        openAtStart.stream()
            .map(job -> job.move().slots())
            .reduce(topology.mySlots(), SlotSet::union);
    drop(SlotSet.ALL.minus(kept).filter(slot -> topology.owner(slot) != null));
  }

  /**
   * A node that is alone takes the slots of its keys, as when a standalone server's data file is
   * started in cluster mode. Among others its claim might outbid an owner that it has not heard of.
   */
  private void claimUnownedKeys() {
    SlotSet unowned = occupied(SlotSet.ALL).filter(slot -> topology.owner(slot) == null);
    if (unowned.isEmpty()) {
      return;
    }
    if (topology.members().size() == 1) {
      log.info("Claiming {} slots that have keys here and no owner", unowned.size());
      cluster.addSlots(unowned);
    } else {
      log.warn(
          "{} slots have keys here and no owner. CLUSTER ADDSLOTS serves them", unowned.size());
    }
  }

  /** CLUSTER MIGRATESLOTS: starts all of these jobs, driven by this node, or none. */
  public void migrate(List<Move> moves) {
    moves.forEach(admission::checkExport);
    moves.forEach(move -> addExport(move).drive());
  }

  /** CLUSTER SLOTEXPORT. A bandwidth of 0 leaves only the node's own limit. */
  public void expectTarget(Move move, long bytesPerSecond) {
    admission.checkExport(move);
    addExport(move).limitTo(bytesPerSecond);
  }

  /** The gap of an export that has sent every slot. Asking shows that its driver is alive. */
  public MoveDriver.@Nullable Gap gapForDriver(String id) {
    return jobs.findOpen(id) instanceof Export job ? job.gapForDriver() : null;
  }

  /** CLUSTER SLOTABORT. Says whether the job was open and could still be aborted. */
  public boolean abort(String id, String reason) {
    Job job = jobs.findOpen(id);
    return job != null && job.party().abort(Outcome.failure(reason));
  }

  /** CLUSTER SLOTKEEP. Says whether the job was open. */
  public boolean keep(String id) {
    admission.checkPrimary();
    Job job = jobs.findOpen(id);
    if (job != null) {
      job.keep();
    }
    return job != null;
  }

  /** CLUSTER SLOTREPL. */
  public void startImport(Move move, long bytes) {
    admission.checkImport(move, bytes);

    Import job = newImport(new TargetSide(shard, move), bytes);
    jobs.add(job);
    job.start();
  }

  /** CLUSTER SLOTPSYNC. The link is asked for only if the job is accepted. */
  public void startExport(Move move, Supplier<Link> link) {
    if (jobs.findOpen(move.id()) instanceof Export job
        && job.move().equals(move)
        && job.awaitsTarget()) {
      job.connect(link.get(), bandwidth);
    } else {
      admission.checkExport(move);
      addExport(move).connect(link.get(), bandwidth);
    }
  }

  /** CLUSTER SLOTREPLWAIT. The listener is asked for only if the handover begins. */
  public void handOver(String id, Supplier<SourceSide.Handover> listener) {
    if (!(jobs.findOpen(id) instanceof Export job)) {
      throw new CommandException("ERR This node is not the source of an open job of that name");
    }
    String waitReason = isHandingOver() ? "another handover is running" : job.handoverWaitReason();
    if (!waitReason.isEmpty()) {
      throw new CommandException("ERR Not ready for a handover: " + waitReason);
    }
    job.handOver(listener.get());
  }

  /** CLUSTER SLOTSETTLE. A job is forgotten only once that is the lasting truth about it. */
  public MoveMessage settle(String id, MoveMessage question) {
    admission.checkPrimary();
    Job job = jobs.findOpen(id);
    if (job != null) {
      return job.party().answer(question);
    }
    return question instanceof MoveMessage.Released
        ? new MoveMessage.Aborted(topology.currentEpoch(), "the target does not have them")
        : new MoveMessage.Closed();
  }

  /** Cancels the exports that have not released their slots, and says if there were any exports. */
  public boolean cancelExports() {
    admission.checkPrimary();
    List<Job> exports = jobs.open().stream().filter(Export.class::isInstance).toList();
    Outcome cancelled = new Outcome(Outcome.Kind.CANCELLED, "an operator cancelled the job");
    exports.forEach(job -> job.party().abort(cancelled));
    return !exports.isEmpty();
  }

  /** Fails one import that may still be failed, so that no write is refused for staged keys. */
  public boolean dropAnImport() {
    Outcome full = Outcome.failure(Import.OVER_MAXMEMORY);
    return jobs.open().stream().anyMatch(job -> job instanceof Import && job.party().abort(full));
  }

  public List<JobReport> reports() {
    return jobs.reports();
  }

  public List<JobReport> openReports() {
    return jobs.open().stream().map(Job::report).toList();
  }

  public boolean hasOpenJob() {
    return !jobs.open().isEmpty();
  }

  /** Whether any of these slots is in an open job. */
  public boolean isMoving(SlotSet slots) {
    return jobs.open().stream().anyMatch(job -> job.move().slots().intersects(slots));
  }

  public boolean involves(NodeId id) {
    return jobs.open().stream()
        .map(Job::move)
        .anyMatch(move -> move.source().equals(id) || move.target().equals(id));
  }

  public boolean isHandingOver() {
    return shard.isHandingOver();
  }

  /** Whether the ledger says that this shard's keys in a slot are not to be served. */
  public boolean hides(int slot) {
    for (JobState job : journal.ledger().jobs()) {
      if (job.move().slots().contains(slot)) {
        return job.phase() != Phase.EXPORTING && job.phase() != Phase.OWNED;
      }
    }
    return false;
  }

  /** Another node has taken slots without a move. */
  public void slotsLost(SlotSet slots) {
    jobs.open().stream()
        .filter(job -> job instanceof Export && job.move().slots().intersects(slots))
        .forEach(job -> job.fail("another node has taken the slots"));
    if (!cluster.failover().isRecovering()) {
      drop(slots);
    }
  }

  public void install(Ledger loaded) {
    journal.install(loaded);
  }

  /** Whether a PING's argument is a record that changes which keys a shard serves. */
  public static boolean movesKeys(Bytes argument) throws ProtocolException {
    return ShardJournal.movesKeys(argument);
  }

  /** The slots whose keys a PING's argument may give to a shard or take from it. */
  public static SlotSet slotsReplacedBy(Bytes argument) throws ProtocolException {
    return ShardJournal.slotsReplacedBy(argument);
  }

  /** Takes the argument of a PING in the append-only file. */
  public void restore(Bytes argument) throws ProtocolException {
    journal.replay(argument);
  }

  /** Takes the argument of a PING in the primary's stream. */
  public void replay(Bytes argument) throws ProtocolException {
    journal.replay(argument);
    if (cluster.notesMoves()) {
      noteLedger();
    }
  }

  public void tick() {
    if (cluster.failover().isInCharge()) {
      inSyncReplicas().review();
    }
    jobs.open().forEach(Job::tick);
    jobs.retireEnded();
    scriptRelay.tick();
  }

  private Export newExport(SourceSide source) {
    return new Export(shard, source, scripting, scriptRelay, onMoveChange);
  }

  private Import newImport(TargetSide target, long bytes) {
    return new Import(shard, target, bytes, scripting, evictor);
  }

  private Export addExport(Move move) {
    Export job = newExport(new SourceSide(shard, move));
    jobs.add(job);
    onMoveChange.run();
    return job;
  }

  private SlotSet occupied(SlotSet slots) {
    SlotDatabases data = shard.dataset().bySlot();
    return slots.filter(slot -> data.keyCount(slot) > 0 && !topology.openSlots().isImporting(slot));
  }

  private void drop(SlotSet slots) {
    SlotSet occupied = occupied(slots);
    if (!occupied.isEmpty()) {
      log.info("Dropping the keys of {} slots that are not this node's", occupied.size());

      journal.write(new ShardRecord.Dropped(occupied));
    }
  }
}
