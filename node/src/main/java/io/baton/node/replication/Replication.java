package io.baton.node.replication;

import static io.baton.node.config.Directives.APPENDONLY;
import static io.baton.node.config.Directives.MIN_REPLICAS_MAX_LAG;
import static io.baton.node.config.Directives.MIN_REPLICAS_TO_WRITE;
import static io.baton.node.config.Directives.REPLICA_ANNOUNCE_IP;
import static io.baton.node.config.Directives.REPLICA_ANNOUNCE_PORT;
import static io.baton.node.config.Directives.REPLICA_PRIORITY;
import static io.baton.node.config.Directives.REPL_PING_REPLICA_PERIOD;
import static java.util.Objects.requireNonNull;

import io.baton.node.call.CommandException;
import io.baton.node.config.Settings;
import io.baton.node.host.Environment;
import io.baton.node.stats.Stats;
import io.baton.node.stats.Stats.Counter;
import io.baton.node.stream.CommitBarrier;
import io.baton.node.stream.Position;
import io.baton.node.stream.ReplicationId;
import io.baton.node.stream.ReplicationStream;
import io.baton.protocol.peer.Promotion;
import io.baton.protocol.resp.RespWriter;
import io.baton.runtime.Dialer;
import io.baton.runtime.Endpoint;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A node's links to its primary and its replicas, along which its stream flows. */
public final class Replication implements ReplicationStream.Feed {
  public static final String TOO_FEW_REPLICAS = "Not enough good replicas to write.";

  private static final byte[] PING = RespWriter.encode("PING");
  private static final byte[] GETACK = RespWriter.encode("REPLCONF", "GETACK", "*");

  private final Settings settings;
  private final Environment environment;
  private final Stats stats;
  private final ReplicationStream stream;
  private final CommitBarrier commitBarrier;
  private final Loader loader;
  private final ReplicationHost host;
  private final Acks acks = new Acks(this::askForAcks);
  private final Runnable flush = this::flush;
  private final SyncAdmission admission;
  private final Replicas replicas;
  private final Dialer peerDialer;
  private final SyncLoader syncLoader;
  private final LateReplicas lateReplicas = new LateReplicas();
  private @Nullable PrimaryLink primary;
  private @Nullable Promotion lastPromotion;
  private boolean primaryHasWholeDatabases;
  private boolean flushScheduled;
  private boolean acksWanted;
  private long pingedMillis;
  private long fedMillis;
  private long demotedMillis = Long.MIN_VALUE / 2;

  public Replication(
      Settings settings,
      Environment environment,
      Stats stats,
      ReplicationStream stream,
      CommitBarrier commitBarrier,
      Loader loader,
      ReplicationHost host) {
    this.settings = settings;
    this.environment = environment;
    this.stats = stats;
    this.stream = stream;
    this.commitBarrier = commitBarrier;
    this.loader = loader;
    this.host = host;
    this.peerDialer = new PeerDialer(settings, environment.replicationDialer());
    this.syncLoader = new SyncLoader(settings, environment, this, loader);
    this.admission = new SyncAdmission(loader.dataset(), loader.shard(), host);
    this.replicas =
        new Replicas(settings, environment, stats, loader, stream, acks, admission, host);
  }

  /** Starts as a primary or a replica, from where the data file left off. */
  public void start(@Nullable Position saved, @Nullable Endpoint primaryEndpoint) {
    if (saved != null) {
      restartAt(saved);
    }
    if (primaryEndpoint == null) {
      lead();
    } else {
      follow(primaryEndpoint, null);
    }
    Stream.of(REPLICA_PRIORITY, REPLICA_ANNOUNCE_IP, REPLICA_ANNOUNCE_PORT)
        .forEach(announced -> settings.onChange(announced, this::reconnect));
  }

  public boolean isReplica() {
    return primary != null;
  }

  public long millisSinceDemotion() {
    return environment.clock().millis() - demotedMillis;
  }

  /** Null on a primary. */
  public @Nullable PrimaryLink primary() {
    return primary;
  }

  public boolean hasPrimarysData() {
    return primary != null && primary.hasSynced() && !stream.isIncomplete();
  }

  /** Whether this replica's data has part of a transaction, or was dropped for a full sync. */
  public boolean isIncomplete() {
    return stream.isIncomplete();
  }

  /** Whether the data is incomplete only until a whole snapshot has been read from disk. */
  public boolean isLoadingFromDisk() {
    return syncLoader.isLoadingFromDisk();
  }

  public List<Replica> replicas() {
    return replicas.all();
  }

  /** Hands the kernel as much of the stream as each replica's link will take. */
  public void send() {
    replicas.send();
  }

  /** Dials another node's client port, and logs in there. */
  public Dialer peerDialer() {
    return peerDialer;
  }

  public Acks acks() {
    return acks;
  }

  public ReplicationStream stream() {
    return stream;
  }

  public ReplicationId id() {
    return stream.id();
  }

  public long offset() {
    return stream.offset();
  }

  /** How many bytes of the stream are kept for replicas that lag or return. */
  public long backlogBytes() {
    return offset() - stream.backlog().start();
  }

  /** Null while the node keeps no stream. */
  public @Nullable Position position() {
    return stream.position();
  }

  /** Whether every replica that follows the stream has it up to an offset. */
  public boolean allHave(long offset) {
    return replicas().stream()
        .filter(replica -> replica.state() == Replica.State.STREAMING && !replica.isSilent())
        .allMatch(replica -> replica.has(offset));
  }

  /** Whether min-replicas-to-write is in force. */
  public boolean needsGoodReplicas() {
    return settings.get(MIN_REPLICAS_TO_WRITE) > 0
        && (settings.get(MIN_REPLICAS_MAX_LAG) > 0 || host.sync().isOn());
  }

  /**
   * How many replicas are in sync or, if that is not kept, have answered within the greatest lag.
   */
  public int goodReplicas() {
    return host.sync().isOn()
        ? host.sync().inSyncReplicas()
        : replicas.countHeardWithin(settings.get(MIN_REPLICAS_MAX_LAG));
  }

  public boolean lacksGoodReplicas() {
    return needsGoodReplicas() && goodReplicas() < settings.get(MIN_REPLICAS_TO_WRITE);
  }

  /** Follows a primary or, given null, becomes one. */
  public void setPrimary(@Nullable Endpoint endpoint) {
    if (endpoint == null) {
      if (primary != null) {
        lead();
      }
    } else if (primary == null || !primary.endpoint().equals(endpoint)) {
      follow(endpoint, null);
    }
  }

  /** Comes just before a replica leads. A restarted primary that leads on is not promoted. */
  public void promoting(Promotion.Cause cause) {
    if (primary == null || primary.endpoint().equals(PrimaryLink.NOBODY) || host.isRecovering()) {
      return;
    }
    boolean planned = cause == Promotion.Cause.PLANNED;
    stats.count(planned ? Counter.SWITCHOVERS : Counter.FAILOVERS);
    // An idle primary sends little, so a link that has closed tells more.
    long silenceMillis =
        primary.hasSynced() && !primary.isUp() ? primary.downMillis() : dataAgeMillis();
    lastPromotion =
        new Promotion(
            cause,
            environment.clock().wallMillis(),
            silenceMillis,
            offset(),
            planned || (cause == Promotion.Cause.FAILURE && host.sync().isOn()),
            primary.endpoint());
  }

  public Optional<Promotion> lastPromotion() {
    return Optional.ofNullable(lastPromotion);
  }

  /** Follows a replica, and asks it to lead. */
  public void handOverTo(Endpoint successor, PrimaryLink.Promotion promotion) {
    follow(successor, promotion);
  }

  /** Answers PSYNC from a replica that has the stream up to an offset. */
  public void psync(ReplicaConnection connection, String replicationId, long offset) {
    boolean hasMore =
        position() != null
            && !isIncomplete()
            && (offset() > offset || !id().current().equals(replicationId));
    requireFeedable(connection.replicaLabels().recovers && hasMore);
    protectLostWrites(connection.replicaLabels(), replicationId, offset);
    if (stream.continuesFrom(replicationId, offset)
        && !admission.needsSnapshot(connection.replicaLabels(), offset)) {
      refuseIf(admission.refusal(connection.replicaLabels()));
      stats.count(Counter.SYNC_PARTIAL_OK);
      replicas.addContinuing(connection, offset);
      return;
    }
    if (!replicationId.equals("?")) {
      stats.count(Counter.SYNC_PARTIAL_ERR);
    }
    fullSync(connection, false);
  }

  /** Says that this primary has restarted, and leads these nodes on with what it loaded. */
  public void resumed(Collection<String> nodeIds) {
    lateReplicas.expect(nodeIds, offset());
  }

  /**
   * Says that this node was promoted while these replicas were silent. Its predecessor may have
   * lost their writes, but that is too uncertain to refuse one for.
   */
  public void electedWithout(Collection<String> nodeIds) {
    lateReplicas.expect(nodeIds, Long.MAX_VALUE);
  }

  /** Answers SYNC. */
  public void sync(ReplicaConnection connection) {
    requireFeedable(/* givesDataBack= */ false);
    fullSync(connection, true);
  }

  /** Says that a record changes which keys there are. Only Baton's replicas apply that. */
  public void slotsMoved() {
    admission.slotsMoved(offset());
    replicas.dropThoseThatSkipRecords();
  }

  /** Ends the stream with a request for acknowledgements, which answers every WAIT. */
  public void seal() {
    stream.append(GETACK, 0, GETACK.length);
  }

  /**
   * Asks for acknowledgements with a text that other servers pass over, unless the stream has
   * ended.
   */
  public boolean tellReplicas(String notice) {
    if (host.isSealed()) {
      return false;
    }
    stream.writeCommand(RespWriter.encode("REPLCONF", "GETACK", notice));
    return true;
  }

  /** Drops the link to the primary, since what a replica announces travels in its handshake. */
  public void reconnect() {
    if (primary != null) {
      primary.close();
    }
  }

  /** Asks the primary to wait no more for this replica, and drops the link. */
  public void leaveInSyncSet() {
    if (primary != null) {
      primary.sayLeaving();
    }
    reconnect();
  }

  public void dropReplicas() {
    replicas.closeAll();
  }

  /** How long ago this replica last had anything from a primary's stream. */
  public long dataAgeMillis() {
    return environment.clock().millis() - fedMillis;
  }

  public void tick() {
    long now = environment.clock().millis();
    if (primary != null) {
      primary.tick();
    } else if (replicas.isEmpty() || host.isSealed()) {
      pingedMillis = now;
    } else if (now - pingedMillis >= settings.get(REPL_PING_REPLICA_PERIOD) * 1000L) {
      pingedMillis = now;
      stream.append(PING, 0, PING.length);
    }
    replicas.tick();
  }

  /** Frees the backlog. */
  public void close() {
    stopFollowing();
    syncLoader.close();
    stream.backlog().close();
  }

  @Override
  public void writesTo(int database) {
    if (admission.noteUse(database, offset())) {
      replicas.dropThoseThatMisplace(database);
    }
  }

  /** Otherwise every database of its cluster is sharded. */
  boolean primaryHasWholeDatabases() {
    return primaryHasWholeDatabases;
  }

  void setPrimaryHasWholeDatabases(boolean has) {
    primaryHasWholeDatabases = has;
  }

  @Override
  public void appended() {
    scheduleFlush();
  }

  @Override
  public void synced() {
    host.sync().synced();
    acks.recheck();
    if (primary != null) {
      primary.acknowledge();
    }
  }

  @Override
  public boolean hasLiveReplica() {
    return replicas.countHeardWithin(Integer.MAX_VALUE) > 0;
  }

  Loader loader() {
    return loader;
  }

  SyncLoader syncLoader() {
    return syncLoader;
  }

  ReplicationHost host() {
    return host;
  }

  /** Starts over from a snapshot. Whoever was fed the old stream must sync again. */
  void restartAt(Position position) {
    forgetReplicas();
    stream.restartAt(position);
  }

  @Override
  public void startOver() {
    restartAt(new Position(environment.newId(), offset(), requireNonNull(position()).database()));
    if (host.sync().isOn()) {
      // The data has changed, so no offset that a member has acknowledged may cover it.
      stream.writeCommand(PING);
    }
  }

  /** Says that the data is that of no place in the stream, so that only a full sync helps. */
  void diverged() {
    forgetReplicas();
    stream.diverge();
  }

  void emptiedFor(long offset) {
    forgetReplicas();
    stream.emptiedFor(offset);
  }

  /** Replicas learn a new ID only by asking again, and then continue where they were. */
  void rename(String id) {
    if (!id.equals(id().current())) {
      stream.branch(id);
      replicas.closeAll();
    }
  }

  void countReceived(int bytes) {
    stats.add(Counter.TOTAL_NET_REPL_INPUT_BYTES, bytes);
  }

  void fed() {
    fedMillis = environment.clock().millis();
    host.fed();
  }

  private void forgetReplicas() {
    if (primary != null) {
      host.sync().dataLost();
    }
    replicas.closeAll();
    admission.reset();
  }

  private void follow(Endpoint endpoint, PrimaryLink.@Nullable Promotion promotion) {
    host.sync().following();
    if (primary == null) {
      fedMillis = environment.clock().millis();
      // A node that starts as a replica has had no clients.
      demotedMillis = stats.dataCommands() > 0 ? fedMillis : demotedMillis;
    }
    lateReplicas.clear();
    stream.setFollowing(true);
    host.following();
    stopFollowing();
    loader.dataset().expiry().setDeleting(false);
    if (!endpoint.equals(PrimaryLink.NOBODY)) {
      environment.log().info("Following primary {}", endpoint);
    }
    primary = new PrimaryLink(settings, environment, this, endpoint, promotion);
    primary.connect();
    acks.recheck();
  }

  private void lead() {
    boolean emptied = stream.isEmptied();
    stream.setFollowing(false);
    stopFollowing();
    loader.dataset().expiry().setDeleting(true);
    if (position() != null) {
      rename(environment.newId());
    }
    if (emptied) {
      loader.persistence().dataReplaced();
    }
  }

  /** A replica without a link feeds only its own primary, if that has restarted with less. */
  private void requireFeedable(boolean givesDataBack) {
    if (host.isRecovering()) {
      throw new CommandException("LOADING This primary has restarted, and may yield to a replica");
    }
    if (host.sync().yields()) {
      throw new CommandException(
          "LOADING This primary may lack writes, and yields to an in-sync replica");
    }
    if (primary != null && !primary.isUp() && !givesDataBack) {
      throw new CommandException("NOMASTERLINK Can't SYNC while not connected with my master");
    }
  }

  /**
   * A full sync must not overwrite the only copy of writes that this primary lost in a restart. A
   * Baton replica keeps its data in a file. Any other can only be refused, which takes an operator
   * to end, and so is spared that if an append-only file has had the writes.
   */
  private void protectLostWrites(ReplicaLabels replica, String replicationId, long offset) {
    if (!lateReplicas.mayHaveMore(replica.nodeId, replicationId, offset, id())) {
      return;
    }
    if (replica.canKeepData) {
      replica.mustKeepData = true;
    } else if (lateReplicas.isAhead(offset) && !settings.get(APPENDONLY)) {
      refuseIf(
          "the replica has writes that its primary lost in a restart. To keep them, send it CLUSTER"
              + " FAILOVER FORCE. To drop them, send it CLUSTER REPLICATE NO ONE and then CLUSTER"
              + " REPLICATE again");
    }
  }

  /** After an error with most other codes, Redis and Valkey would fall back to SYNC. */
  private static void refuseIf(@Nullable String refusal) {
    if (refusal != null) {
      throw new CommandException("NOMASTERLINK Can't SYNC: " + refusal);
    }
  }

  private void fullSync(ReplicaConnection connection, boolean silent) {
    if (!silent && connection.replicaLabels().wantsACopy()) {
      refuseIf(admission.refusal(connection.replicaLabels()));
    }
    stream.activate();
    stats.count(Counter.SYNC_FULL);
    replicas.addForFullSync(connection, silent);
  }

  private void stopFollowing() {
    if (primary != null) {
      primary.close();
      primary = null;
    }
  }

  private void askForAcks() {
    acksWanted = true;
    scheduleFlush();
  }

  /** One write to each replica carries all that a turn produced. */
  private void scheduleFlush() {
    if (!flushScheduled) {
      flushScheduled = true;
      environment.scheduler().endOfTurn(flush);
    }
  }

  private void flush() {
    if (acksWanted && primary == null && !replicas.isEmpty() && !host.isSealed()) {
      stream.backlog().write(GETACK, 0, GETACK.length);
    }
    acksWanted = false;
    flushScheduled = false;
    commitBarrier.commit();
    replicas.feed();
  }
}
