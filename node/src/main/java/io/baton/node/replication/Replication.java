package io.baton.node.replication;

import static io.baton.node.config.Directives.MIN_REPLICAS_MAX_LAG;
import static io.baton.node.config.Directives.MIN_REPLICAS_TO_WRITE;
import static io.baton.node.config.Directives.REPLICA_ANNOUNCE_IP;
import static io.baton.node.config.Directives.REPLICA_ANNOUNCE_PORT;
import static io.baton.node.config.Directives.REPLICA_PRIORITY;
import static io.baton.node.config.Directives.REPL_PING_REPLICA_PERIOD;

import io.baton.node.Node;
import io.baton.node.call.CommandException;
import io.baton.node.client.Connection;
import io.baton.node.data.Propagation;
import io.baton.node.stats.Stats.Counter;
import io.baton.node.stream.Backlog;
import io.baton.node.stream.Position;
import io.baton.node.stream.ReplicationId;
import io.baton.protocol.resp.RespWriter;
import io.baton.runtime.Endpoint;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A node's replication stream. A primary writes it; a replica copies its primary's byte for byte,
 * so that offsets mean the same on both and a replica can feed others or be promoted.
 */
public final class Replication implements Propagation.Reader {
  public static final String TOO_FEW_REPLICAS = "NOREPLICAS Not enough good replicas to write.";

  private static final byte[] MULTI = RespWriter.encode("MULTI");
  private static final byte[] EXEC = RespWriter.encode("EXEC");
  private static final byte[] PING = RespWriter.encode("PING");
  private static final byte[] GETACK = RespWriter.encode("REPLCONF", "GETACK", "*");

  private final Node node;
  private final Backlog backlog = new Backlog();
  private final RespWriter selections = new RespWriter(this::append);
  private final RespWriter records = new RespWriter(this::record);
  private final Acks acks = new Acks(this::askForAcks);
  private final Runnable flush = this::flush;
  private final SyncAdmission admission;
  private final Replicas replicas;
  private ReplicationId history;
  private @Nullable PrimaryLink primary;

  /** Until it has a replica, a primary or an append-only file, a node spares itself the stream. */
  private boolean active;

  private int database;
  private boolean inTransaction;
  private boolean halfApplied;
  private boolean flushScheduled;
  private boolean acksWanted;
  private long pingedMillis;
  private long fedMillis;

  public Replication(Node node) {
    this.node = node;
    this.history = ReplicationId.of(node.newId());
    this.admission = new SyncAdmission(node);
    this.replicas = new Replicas(node, backlog, acks, admission, this::here);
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
        .forEach(announced -> node.settings().onChange(announced, this::introduceAgain));
  }

  public boolean isReplica() {
    return primary != null;
  }

  /** Null on a primary. */
  public @Nullable PrimaryLink primary() {
    return primary;
  }

  public boolean hasPrimarysData() {
    return primary != null && primary.hasSynced() && !halfApplied;
  }

  /** Whether this replica's data has part of a transaction, which no client may see. */
  public boolean isHalfApplied() {
    return halfApplied && primary != null;
  }

  public List<Replica> replicas() {
    return replicas.all();
  }

  /** Whether any replica is being sent the writes as they happen. */
  public boolean feedsReplicas() {
    return replicas.countHeardWithin(Integer.MAX_VALUE) > 0;
  }

  /** Hands the kernel as much of the stream as each replica's link will take. */
  public void send() {
    replicas.send();
  }

  public Acks acks() {
    return acks;
  }

  public ReplicationId id() {
    return history;
  }

  public long offset() {
    return backlog.end();
  }

  /** How many bytes of the stream are kept for replicas that lag or return. */
  public long backlogBytes() {
    return backlog.end() - backlog.start();
  }

  /** Null while the node keeps no stream. */
  public @Nullable Position position() {
    return active ? here() : null;
  }

  /** Whether every replica that follows the stream has it up to an offset. */
  public boolean allHave(long offset) {
    return replicas().stream()
        .filter(replica -> replica.state() == Replica.State.STREAMING && !replica.isSilent())
        .allMatch(replica -> replica.has(offset));
  }

  /** Whether min-replicas-to-write and min-replicas-max-lag are both set. */
  public boolean needsGoodReplicas() {
    return node.settings().get(MIN_REPLICAS_TO_WRITE) > 0
        && node.settings().get(MIN_REPLICAS_MAX_LAG) > 0;
  }

  /** How many replicas follow the stream and have answered within min-replicas-max-lag. */
  public int goodReplicas() {
    return replicas.countHeardWithin(node.settings().get(MIN_REPLICAS_MAX_LAG));
  }

  public boolean lacksGoodReplicas() {
    return needsGoodReplicas() && goodReplicas() < node.settings().get(MIN_REPLICAS_TO_WRITE);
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

  /** Follows a replica, and asks it to lead. */
  public void handOverTo(Endpoint heir, PrimaryLink.Promotion promotion) {
    follow(heir, promotion);
  }

  /** Answers PSYNC from a replica that has the stream up to an offset. */
  public void psync(Connection connection, String historyId, long offset) {
    requireFeedable(connection.labels().recovers && active && !halfApplied && offset() > offset);
    if (active
        && history.includes(historyId, offset)
        && offset >= backlog.start()
        && offset <= backlog.end()
        && !admission.needsSnapshot(connection.labels(), offset)) {
      refuseIf(admission.refusal(connection.labels()));
      node.stats().count(Counter.SYNC_PARTIAL_OK);
      replicas.addContinuing(connection, offset);
      return;
    }
    if (!historyId.equals("?")) {
      node.stats().count(Counter.SYNC_PARTIAL_ERR);
    }
    fullSync(connection, false);
  }

  /** Answers SYNC. */
  public void sync(Connection connection) {
    requireFeedable(/* givesDataBack= */ false);
    fullSync(connection, true);
  }

  /** Writes a record of Baton's own as PING's argument, which a Valkey replica passes over. */
  public void writeRecord(byte[] header, byte[] content, int offset, int length) {
    if (active && primary == null) {
      records.array(2);
      records.bulk("PING");
      records.bulk(header, content, offset, length);
      records.flush();
    }
  }

  /** Writes a command that changes no key, and so is no effect. */
  public void writeCommand(byte[] command) {
    if (active && primary == null) {
      append(command, 0, command.length);
    }
  }

  /** Says that a record changes which keys there are. Only Baton's replicas apply that. */
  public void slotsMoved() {
    admission.slotsMoved(offset());
    replicas.dropThoseThatSkipRecords();
  }

  /** Ends the stream with a request for acknowledgements, which answers every WAIT. */
  public void seal() {
    append(GETACK, 0, GETACK.length);
  }

  /** How long ago this replica last had anything from a primary's stream. */
  public long dataAgeMillis() {
    return node.environment().clock().millis() - fedMillis;
  }

  public void tick() {
    long now = node.environment().clock().millis();
    if (primary != null) {
      primary.tick();
    } else if (replicas.isEmpty() || isSealed()) {
      pingedMillis = now;
    } else if (now - pingedMillis >= node.settings().get(REPL_PING_REPLICA_PERIOD) * 1000L) {
      pingedMillis = now;
      append(PING, 0, PING.length);
    }
    replicas.tick();
  }

  /** Keeps the stream from now on. */
  public void activate() {
    if (!active) {
      active = true;
      node.dataset().propagation().subscribe(this);
    }
  }

  /** Says that more of the stream is durable in the append-only file. */
  public void synced() {
    acks.recheck();
    if (primary != null) {
      primary.acknowledge();
    }
  }

  /** Frees the backlog. */
  public void close() {
    stopFollowing();
    backlog.close();
  }

  /** Starts over from a snapshot. Whoever was fed the old stream must sync again. */
  void restartAt(Position position) {
    replicas.closeAll();
    halfApplied = false;
    admission.reset();
    history = ReplicationId.of(position.history());
    backlog.restartAt(position.offset());
    database = position.database();
    activate();
  }

  /** Says that the data is that of no place in the stream, so that only a full sync helps. */
  void diverged() {
    restartAt(new Position(node.newId(), offset(), database));
    halfApplied = true;
  }

  /** Replicas learn a new name only by asking again, and then continue where they were. */
  void rename(String id) {
    if (!id.equals(history.current())) {
      history = history.branch(id, offset());
      replicas.closeAll();
    }
  }

  void fed() {
    fedMillis = node.environment().clock().millis();
    if (node.isClustered()) {
      node.cluster().failover().fed();
    }
  }

  void selected(int database) {
    this.database = database;
  }

  /** Adds commands that change data, which the append-only file needs too. */
  void record(byte[] bytes, int offset, int length) {
    node.appendOnlyFile().append(database, bytes, offset, length);
    append(bytes, offset, length);
  }

  void append(byte[] bytes, int offset, int length) {
    backlog.append(bytes, offset, length);
    node.commitBarrier().raise();
    scheduleFlush();
  }

  /** What a replica announces travels only in its handshake. */
  private void introduceAgain() {
    if (primary != null) {
      primary.close();
    }
  }

  private void follow(Endpoint endpoint, PrimaryLink.@Nullable Promotion promotion) {
    if (primary == null) {
      fedMillis = node.environment().clock().millis();
    }
    atomicEnded();
    node.routesChanged();
    stopFollowing();
    node.dataset().expiry().setDeleting(false);
    if (!endpoint.equals(PrimaryLink.NOBODY)) {
      node.log().info("Following primary {}", endpoint);
    }
    primary = new PrimaryLink(node, this, endpoint, promotion);
    primary.connect();
    acks.recheck();
  }

  private void lead() {
    halfApplied = false;
    atomicEnded();
    stopFollowing();
    node.dataset().expiry().setDeleting(true);
    if (active) {
      rename(node.newId());
    }
  }

  private Position here() {
    return new Position(history.current(), offset(), database);
  }

  private boolean isSealed() {
    return node.isClustered()
        ? node.cluster().failover().isSealed()
        : node.switchovers().isSealed();
  }

  /** A replica without a link feeds only its own primary, if that has restarted with less. */
  private void requireFeedable(boolean givesDataBack) {
    if (node.isClustered() && node.cluster().failover().isRecovering()) {
      throw new CommandException("LOADING This primary has restarted, and may yield to a replica");
    }
    if (primary != null && !primary.isUp() && !givesDataBack) {
      throw new CommandException("NOMASTERLINK Can't SYNC while not connected with my master");
    }
  }

  /** After an error with most other codes, Redis and Valkey would fall back to SYNC. */
  private static void refuseIf(@Nullable String refusal) {
    if (refusal != null) {
      throw new CommandException("NOMASTERLINK Can't SYNC: " + refusal);
    }
  }

  private void fullSync(Connection connection, boolean silent) {
    if (!connection.labels().takesEndMarkedSnapshot) {
      throw new CommandException("ERR a full sync is diskless: send REPLCONF capa eof first");
    }
    if (!silent && !connection.labels().wantsSnapshotOnly) {
      refuseIf(admission.refusal(connection.labels()));
    }
    activate();
    node.stats().count(Counter.SYNC_FULL);
    replicas.addForFullSync(connection, silent);
  }

  /** A writable replica's own writes stay out of the stream, which is its primary's. */
  @Override
  public void read(int effectDatabase, int slot, byte[] bytes, int offset, int length) {
    if (primary == null) {
      select(effectDatabase);
      record(bytes, offset, length);
    } else {
      node.appendOnlyFile().appendAside(effectDatabase, bytes, offset, length);
    }
  }

  @Override
  public void readRestricted(
      Propagation.Reach reach, int effectDatabase, int slot, byte[] bytes, int offset, int length) {
    switch (reach) {
      case LOG -> node.appendOnlyFile().appendAside(effectDatabase, bytes, offset, length);
      case REPLICAS -> readMessage(effectDatabase, slot, bytes, offset, length);
      case NEITHER -> {}
    }
  }

  @Override
  public void readMessage(int effectDatabase, int slot, byte[] bytes, int offset, int length) {
    if (primary == null) {
      select(effectDatabase);
      append(bytes, offset, length);
    }
  }

  @Override
  public void atomicBegan() {
    inTransaction = true;
    read(database, Propagation.NO_SLOT, MULTI, 0, MULTI.length);
  }

  @Override
  public void atomicEnded() {
    if (inTransaction) {
      inTransaction = false;
      read(database, Propagation.NO_SLOT, EXEC, 0, EXEC.length);
    }
  }

  private void select(int effectDatabase) {
    if (effectDatabase != database) {
      database = effectDatabase;
      selections.array(2);
      selections.bulk("SELECT");
      selections.bulk(database);
      selections.flush();
    }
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
      node.environment().scheduler().endOfTurn(flush);
    }
  }

  private void flush() {
    if (acksWanted && primary == null && !replicas.isEmpty() && !isSealed()) {
      backlog.append(GETACK, 0, GETACK.length);
    }
    acksWanted = false;
    flushScheduled = false;
    node.commitBarrier().commit();
    replicas.feed();
  }
}
