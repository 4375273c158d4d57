package io.baton.node.sync;

import static io.baton.node.config.Directives.APPENDFSYNC;
import static io.baton.node.config.Directives.APPENDONLY;
import static io.baton.node.config.Directives.MIN_REPLICAS_TO_WRITE;
import static io.baton.node.config.Directives.REPLICATION_MODE;
import static io.baton.node.config.Directives.REPLICA_IGNORE_MAXMEMORY;

import io.baton.cluster.model.SafetyRule;
import io.baton.node.aof.AppendOnlyFile;
import io.baton.node.config.FsyncPolicy;
import io.baton.node.config.Settings;
import io.baton.node.host.Environment;
import io.baton.node.host.NodePoint;
import io.baton.node.replication.Replica;
import io.baton.node.replication.Replication;
import io.baton.node.replication.SyncHost;
import io.baton.node.stream.Position;
import io.baton.protocol.peer.InSyncSet;
import io.baton.protocol.peer.InSyncSet.Member;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/**
 * Synchronous replication, after PacificA. A primary replies only when every member of the in-sync
 * set has the write, and only a member can change the set or take over. So whoever leads has all
 * that was acknowledged, whatever the elections do.
 *
 * <p>The mode belongs to the shard. A primary turns it on by recording a set, and off by recording
 * an empty one. The other nodes' directives follow.
 */
public final class SyncMode implements SyncHost {
  /** How long commands wait for a lease, and replies for a commit that has none. */
  public static final long HOLD_MILLIS = 3000;

  private final Settings settings;
  private final Environment environment;
  private final Logger log;
  private final Replication replication;
  private final AppendOnlyFile appendOnlyFile;
  private final HeldReplies held;
  private final SyncElector elector;
  private final Predicate<SafetyRule> keeps;
  private final Tokens tokens;
  private final SetRecord record;
  private final Candidate candidate;
  private final ModeSetting mode;
  private Runnable onChange = () -> {};
  private List<Runnable> whenSaved = new ArrayList<>();
  private @Nullable Term term;
  private String lastNotice = "";
  private long committedOffset = -1;

  private boolean started;
  private boolean reviewScheduled;

  /** It serves on an operator's word, which is not yet on record. */
  private boolean overruled;

  /** It has begun its last save, and so neither leads nor acknowledges. */
  private boolean retired;

  /** Where a node stands, in INFO's words. */
  public enum State {
    OFF,
    /** A primary that is told to be synchronous, and cannot be. */
    REFUSED,
    /** A primary that has yet to be recorded as the leader, or whose lease has lapsed. */
    WAITING,
    /** A node that may lack acknowledged writes. */
    OUT_OF_SYNC,
    /** A primary without in-sync replicas. */
    ALONE,
    IN_SYNC;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public SyncMode(
      Settings settings,
      Environment environment,
      Replication replication,
      AppendOnlyFile appendOnlyFile,
      HeldReplies held,
      SyncElector elector,
      Predicate<SafetyRule> keeps) {
    this.settings = settings;
    this.environment = environment;
    this.log = environment.log();
    this.replication = replication;
    this.appendOnlyFile = appendOnlyFile;
    this.held = held;
    this.elector = elector;
    this.keeps = keeps;
    this.tokens = new Tokens(settings, environment, this::saved);
    this.record = new SetRecord(environment.clock(), elector, tokens, keeps);
    this.candidate =
        new Candidate(environment.clock(), replication, elector, record, tokens, keeps);
    this.mode = new ModeSetting(settings, replication, elector, tokens);
    settings.onChange(REPLICATION_MODE, this::roleChanged);
    settings.onChange(REPLICA_IGNORE_MAXMEMORY, this::leaveIfEvicting);
  }

  /** Runs an action whenever {@link #whyNotServing} may have changed. */
  public void onChange(Runnable action) {
    onChange = action;
  }

  public Path file() {
    return tokens.path();
  }

  /**
   * Reads the sync file.
   *
   * @throws IllegalArgumentException if it is damaged
   */
  public void load() throws IOException {
    tokens.load();
  }

  /** Comes before the node takes its first role, with the place of the data that was loaded. */
  public void loaded(@Nullable Position position) {
    if (keeps.test(SafetyRule.RESTART_ENDS_MEMBERSHIP)) {
      tokens.keepFor(position, settings.get(APPENDONLY));
    } else {
      tokens.keepAll();
    }
    followScope();
    followHint();
    if (isOn()) {
      mode.inheritSync();
    }
  }

  public void start() {
    started = true;
    review();
  }

  /** Whether the shard is synchronous, or may be. */
  @Override
  public boolean isOn() {
    return tokens.isOn();
  }

  /** Whether the set, or an operator, says that this node is to lead. */
  public boolean isLeader() {
    return record.isLeader() || overruled;
  }

  public boolean isMember() {
    return record.isMember();
  }

  /** The version of the set as far as this node knows, or 0. */
  public long version() {
    InSyncSet known = record.known();
    return known == null ? 0 : known.version();
  }

  /** The members other than the primary, as far as this node knows. */
  @Override
  public int inSyncReplicas() {
    InSyncSet known = record.known();
    return known == null || overruled ? 0 : Math.max(0, known.members().size() - 1);
  }

  public boolean includes(Replica replica) {
    return term != null && term.includes(replica);
  }

  public State state() {
    if (!isOn()) {
      return mode.wantsSync() && elector.leads() ? State.REFUSED : State.OFF;
    } else if (isKnownToBeOut()) {
      return State.OUT_OF_SYNC;
    } else if (replication.isReplica()) {
      return isMember() ? State.IN_SYNC : State.OUT_OF_SYNC;
    } else if (!isServing()) {
      return State.WAITING;
    }
    return inSyncReplicas() == 0 ? State.ALONE : State.IN_SYNC;
  }

  /** Why this primary may not serve, or empty. */
  public String whyNotServing() {
    if (isServing() || !(isOn() || mode.wantsSync()) || !elector.leads()) {
      return "";
    } else if (!isOn()) {
      String refusal = mode.refusal();
      return refusal.isEmpty()
          ? "This primary is turning replication-mode sync on"
          : "replication-mode sync is refused: " + refusal;
    }
    return isKnownToBeOut()
        ? "This node may lack acknowledged writes, and no in-sync replica has taken over"
        : "This primary is out of touch with an in-sync replica, or cannot have the in-sync set"
            + " recorded";
  }

  @Override
  public boolean yields() {
    return !replication.isReplica() && isKnownToBeOut();
  }

  @Override
  public boolean mayFollow() {
    return !record.isLeader();
  }

  /** Turns the mode on for slots that need it, or says why that cannot be done. */
  public String require() {
    String refusal = isOn() ? "" : mode.refusal();
    if (refusal.isEmpty()) {
      mode.inheritSync();
    }
    return refusal;
  }

  /** Whether only a member may take over in a planned switch. */
  public boolean restrictsHandover() {
    return isOn() || (mode.wantsSync() && mode.refusal().isEmpty());
  }

  public boolean mayHandOverTo(Replica replica) {
    return !restrictsHandover() || (record.isLeader() && includes(replica));
  }

  /**
   * A full sync could wipe a member, so it waits until this node has shown that it is still one.
   */
  @Override
  public boolean mayResync(Replica replica) {
    return term == null || overruled || !replica.knowsSyncMode() || replica.isClearedForSnapshot();
  }

  @Override
  public boolean mayTakeSnapshot() {
    return !isOn() || !record.isInDoubt();
  }

  /** Whether the stream up to an offset can no longer be lost, as far as this mode promises. */
  public boolean isCommitted(long offset) {
    if (!isOn()) {
      return !restrictsHandover();
    }
    return term != null && isLeader() && Math.max(committedOffset, term.sharedOffset()) >= offset;
  }

  /** Runs a task once all of the stream so far is committed, unless this node steps down first. */
  public void whenCommitted(Runnable task) {
    long offset = replication.offset();
    Term begunIn = term;
    replication
        .acks()
        .await(
            () ->
                isCommitted(offset)
                    || replication.isReplica()
                    || (begunIn != null && !begunIn.equals(term)),
            () -> {
              if (isCommitted(offset) && (!isOn() || begunIn == null || begunIn.equals(term))) {
                task.run();
              }
            });
  }

  @Override
  public @Nullable Member heard(String notice) {
    candidate.granted();
    record.withdrawChange();
    followScope();
    if (tokens.scope().isEmpty() || retired) {
      return null;
    }
    if (!notice.equals(lastNotice)) {
      lastNotice = notice;
      InSyncSet.parse(notice)
          .ifPresent(
              set -> {
                record.learn(set);
                followRecord();
              });
    }
    // A replica that evicts by itself lacks keys that its primary has.
    return settings.get(REPLICA_IGNORE_MAXMEMORY) && tokens.prepare()
        ? new Member(tokens.current(), isDurable())
        : null;
  }

  @Override
  public void acknowledged(Replica replica) {
    if (term != null) {
      boolean served = isServing();
      term.acknowledged(replica);
      commit();
      if (!served || replica.isLeaving() || (replica.member() != null && !term.includes(replica))) {
        reviewSoon();
        onChange.run();
      }
    }
  }

  @Override
  public void synced() {
    commit();
  }

  @Override
  public void following() {
    commit();
    overruled = false;
    record.resign();
    endTerm();
    if (isOn() && !retired) {
      // An order to turn the mode off ends with the lead.
      mode.inheritSync();
    }
  }

  public void roleChanged() {
    onChange.run();
    reviewSoon();
  }

  @Override
  public void dataLost() {
    if (keeps.test(SafetyRule.FULL_SYNC_ENDS_MEMBERSHIP)) {
      record.resign();
      tokens.dataLost();
    }
  }

  /** An operator makes this node lead with what it has, and alone. */
  public void overrule() {
    if (isOn()) {
      log.warn("Leading on an operator's word. Acknowledged writes that this node lacks are lost");
      record.resign();
      endTerm();
      overruled = true;
      reviewSoon();
    }
  }

  /** Comes before the last save. The action runs once a restart could rely on that. */
  public void retire(Runnable then) {
    Position position = replication.position();
    if (!isOn() || position == null) {
      then.run();
      return;
    }
    retired = true;
    following();
    tokens.retire(position);
    replication.leaveInSyncSet();
    onChange.run();
    whenSaved.add(then);
  }

  /** Says that the node has not stopped after all. */
  public void resume() {
    retired = false;
  }

  public void tick() {
    if (term != null) {
      term.tick(isServing());
      if (term.unservedMillis() > HOLD_MILLIS) {

        abandonReplies("this primary has had no lease for " + HOLD_MILLIS + " ms");
      }
    }
    review();
  }

  @Override
  public void reviewSoon() {
    if (!reviewScheduled && (isOn() || mode.wantsSync())) {
      reviewScheduled = true;
      environment
          .scheduler()
          .endOfTurn(
              () -> {
                reviewScheduled = false;
                review();
              });
    }
  }

  private void review() {
    if (!started) {
      return;
    }
    followScope();
    followHint();
    if (!isOn()
        && mode.wantsSync()
        && elector.leads()
        && !elector.isSwitching()
        && mode.refusal().isEmpty()) {
      tokens.setOn(true);
    }
    if (!isOn() || retired) {
      return;
    }
    if (elector.leads() && term == null) {
      beginTerm();
    }
    InSyncSet known = record.known();
    if (term != null && known != null && (record.isLeader() || !known.isOn())) {
      term.beat(known, /* atOnce= */ false);
      term.admit(isDurable());
    }
    if (!record.isProposing() && tokens.prepare()) {
      InSyncSet proposal = term == null ? candidate.proposal() : proposalOf(term);
      if (proposal != null) {
        propose(proposal);
      }
    }
    commit();
    onChange.run();
    replication.acks().recheck();
  }

  private @Nullable InSyncSet proposalOf(Term leading) {
    InSyncSet known = record.known();
    String token = tokens.current();
    if (known == null || record.isOutdated()) {
      return record.question();
    } else if (overruled) {
      return known.next(token, List.of(new Member(token, /* durable= */ false)));
    } else if (known.isOn() && !record.isLeader()) {
      if (!record.mayPropose() || !elector.mayStand()) {
        return null;
      }
      return isMember() ? record.claim(known, /* replaces= */ false) : record.question();
    }
    List<Member> wanted = mode.wantsSync() ? leading.wanted() : List.of();
    return isChangeDue(leading, known, wanted) ? known.next(token, wanted) : null;
  }

  private boolean isChangeDue(Term leading, InSyncSet known, List<Member> wanted) {
    if (!known.isOn()) {
      // An empty set voids a first one that is still on its way.
      return !mode.wantsSync() || leading.mayFound(wanted);
    }
    Set<String> staying = wanted.stream().map(Member::token).collect(Collectors.toSet());
    if (!known.members().stream().map(Member::token).allMatch(staying::contains)) {
      return candidate.hasOutwaitedLease();
    }
    return !known.members().containsAll(wanted) || !awaitingClearance().isEmpty();
  }

  private void propose(InSyncSet proposal) {
    List<Replica> cleared = awaitingClearance();
    boolean wasLeader = record.isLeader();
    int hadReplicas = inSyncReplicas();
    if (term != null && proposal.version() > 0) {
      term.proposing(proposal.members());
    }
    environment.host().reached(NodePoint.PROPOSING_IN_SYNC_SET);
    record.propose(
        proposal,
        taken -> {
          if (taken) {
            cleared.forEach(Replica::clearForSnapshot);
            recorded(proposal, wasLeader, hadReplicas);
          } else if (yields()) {
            abandonReplies("this primary is no longer in the in-sync set");
            replication.dropReplicas();
          }
          followRecord();
          if (wasLeader != record.isLeader()) {
            elector.leadChanged();
          }
          review();
          replication.acks().recheck();
        });
  }

  private void recorded(InSyncSet set, boolean wasLeader, int hadReplicas) {
    overruled = false;
    if (set.isOn() && (!wasLeader || hadReplicas != inSyncReplicas())) {
      log.info(
          "Leading the in-sync set, with {} replicas, at version {}",
          inSyncReplicas(),
          set.version());
    }
    environment.host().reached(NodePoint.IN_SYNC_SET_RECORDED);
    if (term == null) {
      replication.reconnect();
      return;
    }
    if (set.isOn()
        && inSyncReplicas() < Math.min(hadReplicas, settings.get(MIN_REPLICAS_TO_WRITE))) {
      abandonReplies("there are fewer in-sync replicas than min-replicas-to-write");
    }
    adoptMembers(term, set, /* inherited= */ !wasLeader);
  }

  private void adoptMembers(Term leading, InSyncSet set, boolean inherited) {
    leading.recorded(set.members());
    leading.beat(set, /* atOnce= */ true);
    if (inherited && !keeps.test(SafetyRule.INHERITED_STREAM_IS_COMMITTED_FIRST)) {
      leading.assumeAllHaveTheStream();
    }
  }

  private void beginTerm() {
    replication.stream().activate();
    term =
        new Term(
            environment.clock(), replication, appendOnlyFile, elector, keeps, tokens.current());
    committedOffset = -1;

    held.start(this::commit);
    InSyncSet known = record.known();
    if (known != null && record.isLeader()) {
      adoptMembers(term, known, /* inherited= */ true);
    }
  }

  private void endTerm() {
    if (term != null) {
      if (keeps.test(SafetyRule.DEPOSED_PRIMARY_RELEASES_NOTHING)) {
        abandonReplies("this node no longer leads");
      }
      term = null;
      held.stop().run();
    }
  }

  private void abandonReplies(String cause) {
    int clients = held.abandon();
    if (clients > 0) {
      log.warn("Closed {} clients whose commands may or may not last: {}", clients, cause);
    }
  }

  private void commit() {
    if (term != null && isLeader()) {
      long shared = term.sharedOffset();
      if (shared > committedOffset) {
        committedOffset = shared;
        held.commit(shared);
      }
    }
  }

  /** Brings the mode, and the directive, in line with the set. */
  private void followRecord() {
    InSyncSet known = record.known();
    if (known != null && known.isOn() && !isOn()) {
      turnOn();
    } else if (known != null && !known.isOn() && isOn() && !(mode.wantsSync() && elector.leads())) {
      log.info("Replication is asynchronous");
      tokens.setOn(false);
      overruled = false;
      if (term != null) {
        term = null;
        Runnable release = held.stop();
        if (appendOnlyFile.guardsReplies()) {
          appendOnlyFile.whenSynced(release);
        } else {
          release.run();
        }
      } else if (known.version() > 0) {
        mode.inheritAsync();
      }
      onChange.run();
    }
  }

  private void followHint() {
    if (!isOn() && !tokens.scope().isEmpty() && elector.hint().isOn() && record.hasNewHint()) {
      record.forget();
      turnOn();
    }
  }

  private void turnOn() {
    tokens.setOn(true);
    mode.inheritSync();
  }

  private void followScope() {
    String scope = elector.scope();
    if (!scope.equals(tokens.scope())) {
      following();
      record.forget();
      lastNotice = "";
      tokens.enter(scope);
      mode.leftShard();
    }
  }

  private void leaveIfEvicting() {
    if (isOn() && replication.isReplica() && !settings.get(REPLICA_IGNORE_MAXMEMORY)) {
      dataLost();
      replication.leaveInSyncSet();
    }
  }

  private void saved() {
    if (tokens.isSaved()) {
      List<Runnable> due = whenSaved;
      whenSaved = new ArrayList<>();
      due.forEach(Runnable::run);
      review();
    }
  }

  private List<Replica> awaitingClearance() {
    return replication.replicas().stream()
        .filter(
            replica -> replica.state() == Replica.State.AWAITING_SNAPSHOT && !mayResync(replica))
        .toList();
  }

  private boolean isServing() {
    return term != null && isLeader() && term.hasLease();
  }

  private boolean isKnownToBeOut() {
    InSyncSet known = record.known();
    return isOn() && known != null && known.isOn() && !isMember() && !overruled;
  }

  private boolean isDurable() {
    return settings.get(APPENDONLY) && settings.get(APPENDFSYNC) == FsyncPolicy.ALWAYS;
  }
}
