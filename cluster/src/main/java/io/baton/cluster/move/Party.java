package io.baton.cluster.move;

import io.baton.cluster.Cluster;
import io.baton.cluster.membership.Member;
import io.baton.cluster.membership.Persistence;
import io.baton.cluster.membership.Topology;
import io.baton.cluster.model.NodeId;
import io.baton.cluster.move.JobState.Phase;
import io.baton.protocol.SlotSet;
import io.baton.protocol.resp.ErrorCode;
import io.baton.runtime.Scheduler;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One side of a move, with what both sides do alike. The cluster file says which jobs are open,
 * since it is saved together with ownership; the ledger says how far each has got, since it is
 * saved together with the data.
 */
public abstract sealed class Party permits SourceSide, TargetSide {
  private static final String NOTE_PREFIX = Persistence.MOVE_NOTES;

  final MoveHost host;
  final Cluster cluster;
  final Move move;
  JobState job;

  private @Nullable Channel channel;
  private @Nullable Inquiry inquiry;
  private MoveHost.@Nullable Hold hold;
  private Scheduler.@Nullable Timer holdTimer;
  private Supplier<String> waitReason = () -> "";
  private @Nullable Outcome outcome;

  /** The link to the other side. */
  public interface Channel {
    void send(MoveMessage message);

    void close();
  }

  Party(MoveHost host, JobState job) {
    this.host = host;
    this.cluster = host.cluster();
    this.move = job.move();
    this.job = job;
  }

  /**
   * The jobs that a cluster file lists as open.
   *
   * @throws IllegalArgumentException if a note is damaged
   */
  public static List<JobState> notedJobs(Cluster cluster) {
    return cluster.notes().entrySet().stream()
        .filter(note -> note.getKey().startsWith(NOTE_PREFIX))
        .map(note -> JobState.parse(note.getValue().split("/", -1)))
        .toList();
  }

  /** Makes the cluster file list these jobs and no others. */
  public static void noteOnly(Cluster cluster, Collection<JobState> jobs) {
    notedJobs(cluster).forEach(job -> cluster.setNote(NOTE_PREFIX + job.move().id(), null));
    jobs.forEach(job -> cluster.setNote(NOTE_PREFIX + job.move().id(), job.text()));
  }

  static JobState opening(MoveHost host, Move move, Move.Side side) {
    Topology topology = host.cluster().topology();
    Member other = topology.member(side == Move.Side.SOURCE ? move.target() : move.source());
    return JobState.opening(move, side, topology.shardOf(Objects.requireNonNull(other)));
  }

  public final Move move() {
    return move;
  }

  /** Null until the job has ended here. */
  public final @Nullable Outcome outcome() {
    return outcome;
  }

  /** What the job is waiting for, or empty. */
  public final String waitReason() {
    return inquiry == null || inquiry.waitReason().isEmpty()
        ? waitReason.get()
        : inquiry.waitReason();
  }

  public final void attach(Channel channel) {
    this.channel = channel;
  }

  /** Whether the job is between its hold and its end. A shard has one such at a time. */
  public abstract boolean isHandingOver();

  /** Whether the slots have changed owner, and the job only waits for the target to be safe. */
  public abstract boolean isSecuring();

  /** Takes a message from the link. */
  public abstract void receive(MoveMessage message);

  /** Answers a question that the other side asks because it has lost the link. */
  public abstract MoveMessage answer(MoveMessage question);

  /** Ends the job if this side may still do that alone, and otherwise settles it with the other. */
  public abstract void linkLost(String reason);

  /** Ends the job with every key on the source. Returns false if it is too late for that. */
  public abstract boolean abort(Outcome why);

  /** Ends this node's part without a record, because it is no longer the one to write them. */
  public final void abandon() {
    removeNote();
    end(Outcome.failure("this node is no longer the primary; its successor settles the job"));
  }

  final NodeId otherPrimary() {
    return Inquiry.addressee(cluster.topology(), job);
  }

  /** A driver may still give orders for a job that this node has abandoned. */
  final void write(JobState next) {
    job = next;
    if (outcome == null) {
      host.write(next);
    }
  }

  final void note() {
    cluster.setNote(NOTE_PREFIX + move.id(), job.text());
  }

  final void removeNote() {
    cluster.setNote(NOTE_PREFIX + move.id(), null);
  }

  final void waitingFor(String what) {
    waitReason = () -> what;
  }

  final void whenReplicated(Runnable next) {
    waitReason = host::describeLateReplicas;
    host.whenReplicated(() -> proceed(next));
  }

  final void whenFileSaved(Runnable next) {
    waitingFor("waiting for the cluster file to be saved");
    // The bus goes on during a script, but the shard's scheduler waits for its end.
    cluster.save(() -> host.scheduler().endOfTurn(() -> proceed(next)));
  }

  /**
   * Removes the job from the cluster file first and from the ledger second. So a restart never
   * finds a job in the file whose records are gone.
   */
  final void forget(Runnable next) {
    removeNote();
    whenFileSaved(
        () -> {
          write(job.in(Phase.FORGOTTEN));
          next.run();
        });
  }

  final void end(Outcome how) {
    releaseHold();
    disconnect();
    waitingFor("");
    outcome = how;
  }

  final boolean hasLink() {
    return channel != null;
  }

  final void send(MoveMessage message) {
    if (channel != null) {
      channel.send(message);
    }
  }

  final void disconnect() {
    if (channel != null) {
      channel.close();
      channel = null;
    }
    if (inquiry != null) {
      inquiry.stop();
      inquiry = null;
    }
  }

  /** Drops the link, if any is left, and asks the other side until {@link #disconnect}. */
  final void inquire(MoveMessage question) {
    if (inquiry == null) {
      disconnect();
      inquiry = new Inquiry(host, job, question, this::receive);
    }
  }

  final MoveHost.Hold hold(SlotSet slots) {
    if (hold == null) {
      hold = host.hold(slots);
    }
    return hold;
  }

  /** Replaces the hold's time limit. */
  final void limitHold(long millis, Runnable whenOver) {
    cancelHoldTimer();
    holdTimer = host.scheduler().schedule(millis, whenOver);
  }

  /**
   * Holds reads and writes while the slots' owner is unknown. Only the other side can end that, so
   * after the node timeout clients get an error instead.
   */
  final void holdInDoubt(SlotSet slots) {
    MoveHost.Hold held = hold(slots);
    held.includeReads();
    limitHold(
        host.nodeTimeoutMillis(),
        () ->
            held.refuseWith(
                ErrorCode.CLUSTERDOWN, "The slots of move " + move.id() + " are not settled"));
  }

  final void releaseHold() {
    cancelHoldTimer();
    if (hold != null) {
      hold.release();
      hold = null;
    }
  }

  private void cancelHoldTimer() {
    if (holdTimer != null) {
      holdTimer.cancel();
      holdTimer = null;
    }
  }

  private void proceed(Runnable next) {
    if (outcome == null) {
      waitingFor("");
      next.run();
    }
  }
}
