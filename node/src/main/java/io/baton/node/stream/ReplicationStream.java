package io.baton.node.stream;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.node.data.Propagation;
import io.baton.node.host.Environment;
import io.baton.protocol.resp.RespWriter;
import io.baton.store.bytes.Bytes;
import io.baton.store.shared.Rope;
import io.baton.store.shared.RopeSlice;
import io.baton.store.shared.Splices;
import org.jspecify.annotations.Nullable;

/**
 * A node's replication stream. A primary writes it; a replica copies its primary's byte for byte,
 * so that offsets mean the same on both and a replica can feed others or be promoted.
 */
public final class ReplicationStream implements Propagation.Reader {
  private static final RopeSlice MULTI = RopeSlice.of(RespWriter.encode("MULTI"));
  private static final RopeSlice EXEC = RopeSlice.of(RespWriter.encode("EXEC"));

  private static final byte[] CRLF = {'\r', '\n'};

  private final Environment environment;
  private final Propagation propagation;
  private final CommitBarrier commitBarrier;
  private final Backlog backlog = new Backlog();
  private final RopeSlice plain = new RopeSlice();
  private final RespWriter selections = new RespWriter(this::append);
  private final Rope record = new Rope();
  private @Nullable Log log;
  private @Nullable Feed feed;
  private ReplicationId id;

  /** Until it has a replica, a primary or an append-only file, a node spares itself the stream. */
  private boolean active;

  private boolean following;
  private int database;
  private boolean mustSelect;
  private boolean inTransaction;
  private boolean incomplete;
  private boolean emptied;

  /** The append-only file. It gets the commands that change data, lent for the call. */
  public interface Log {
    /** Takes commands that are about to be added to the stream. */
    void append(int database, RopeSlice commands);

    /** Takes a command that stays out of the stream. */
    void appendAside(int database, RopeSlice command);

    /** Says that only a new base can bring it up to date. */
    void effectLost();
  }

  /** What sends the backlog to replicas. */
  public interface Feed {
    void appended();

    /** Says that a write to this database, which is not the first, is about to be added. */
    void writesTo(int database);

    /** Says that more of the stream is durable in the append-only file. */
    void synced();

    /** Whether any replica is being sent the writes as they happen. */
    boolean hasLiveReplica();

    /** Starts the stream over, so that each replica needs a full sync. */
    void startOver();
  }

  public ReplicationStream(
      Environment environment, Propagation propagation, CommitBarrier commitBarrier) {
    this.environment = environment;
    this.propagation = propagation;
    this.commitBarrier = commitBarrier;
    this.id = ReplicationId.of(environment.newId());
  }

  public void connect(Log toLog, Feed toReplicas) {
    log = toLog;
    feed = toReplicas;
  }

  public ReplicationId id() {
    return id;
  }

  public long offset() {
    return backlog.end();
  }

  public Backlog backlog() {
    return backlog;
  }

  /** Null while the node keeps no stream. */
  public @Nullable Position position() {
    return active ? new Position(id.current(), offset(), database) : null;
  }

  /** Whether the stream is a copy of a primary's. */
  public boolean isFollowing() {
    return following;
  }

  /**
   * Whether this replica's data is that of no place in the stream, so that no client may see it: it
   * has part of a transaction, or was dropped for a full sync.
   */
  public boolean isIncomplete() {
    return incomplete;
  }

  /** Whether the latter is why. */
  public boolean isEmptied() {
    return incomplete && emptied;
  }

  public boolean hasLiveReplica() {
    return feed != null && feed.hasLiveReplica();
  }

  /** Whether a replica that has got to this place can go on from the backlog. */
  public boolean continuesFrom(String replicationId, long offset) {
    return active
        && id.includes(replicationId, offset)
        && offset >= backlog.start()
        && offset <= backlog.end();
  }

  /** Keeps the stream from now on. */
  public void activate() {
    if (!active) {
      active = true;
      propagation.subscribe(this);
    }
  }

  /** Says that the node has changed its role, or its primary. */
  public void setFollowing(boolean follows) {
    atomicEnded();
    following = follows;
    incomplete &= follows;
  }

  /** Goes on under another ID. Replicas that have the earlier one can still continue. */
  public void branch(String newId) {
    id = id.branch(newId, offset());
  }

  /** Starts over from a snapshot. */
  public void restartAt(Position position) {
    incomplete = false;
    emptied = false;
    id = ReplicationId.of(position.replicationId());
    backlog.restartAt(position.offset());
    database = position.database();
    activate();
  }

  /** Says that the data is that of no place in the stream, so that only a full sync helps. */
  public void diverge() {
    restartAt(new Position(environment.newId(), offset(), database));
    incomplete = true;
  }

  /** Says that the data was dropped for a snapshot that was taken at this offset. */
  public void emptiedFor(long offset) {
    restartAt(new Position(environment.newId(), offset, database));
    incomplete = true;
    emptied = true;
  }

  /** Says that the primary's stream has selected a database. */
  public void selected(int index) {
    database = index;
  }

  /** Has the next write name its database, even if that is selected. */
  public void selectAgain() {
    mustSelect = !following;
  }

  /** Says that more of the stream is durable in the append-only file. */
  public void synced() {
    if (feed != null) {
      feed.synced();
    }
  }

  /** Writes a record of Baton's own as PING's argument, which a Valkey replica passes over. */
  public void writeRecord(byte[] header, Bytes content) {
    if (active && !following) {
      record.put(
          ("*2\r\n$4\r\nPING\r\n$" + (header.length + content.length()) + "\r\n")
              .getBytes(US_ASCII));
      record.put(header);
      record.put(content, 0, content.length());
      record.put(CRLF);
      record(record.slice());
      record.clear();
    }
  }

  /** Writes a command that changes no key, and so is for the replicas alone. */
  public void writeCommand(byte[] command) {
    if (active && !following) {
      append(command, 0, command.length);
    }
  }

  /** Adds commands that change data, which the append-only file needs too. */
  public void record(RopeSlice commands) {
    if (log != null) {
      log.append(database, commands);
    }
    append(commands);
  }

  /** Adds commands that the append-only file does not need. */
  public void append(RopeSlice commands) {
    commands.writeTo(backlog);
    commitBarrier.raise();
    if (feed != null) {
      feed.appended();
    }
  }

  public void append(byte[] bytes, int offset, int length) {
    append(plain.set(bytes, offset, offset + length, Splices.NONE));
  }

  /** A writable replica's own writes stay out of the stream, which is its primary's. */
  @Override
  public void read(int writeDatabase, int slot, RopeSlice command) {
    if (following) {
      logAside(writeDatabase, command);
    } else {
      select(writeDatabase);
      record(command);
    }
  }

  @Override
  public void readRestricted(
      Propagation.Reach reach, int writeDatabase, int slot, RopeSlice command) {
    switch (reach) {
      case LOG -> logAside(writeDatabase, command);
      case REPLICAS -> readMessage(writeDatabase, slot, command);
      case NEITHER -> {}
    }
  }

  @Override
  public void readMessage(int writeDatabase, int slot, RopeSlice command) {
    if (!following) {
      select(writeDatabase);
      append(command);
    }
  }

  @Override
  public void atomicBegan() {
    inTransaction = true;
    // A SELECT that is owed goes inside, with the first write.
    boolean owed = mustSelect;
    mustSelect = false;
    read(database, Propagation.NO_SLOT, MULTI);
    mustSelect = owed;
  }

  @Override
  public void atomicEnded() {
    if (inTransaction) {
      inTransaction = false;
      read(database, Propagation.NO_SLOT, EXEC);
    }
  }

  @Override
  public void effectLost() {
    environment
        .log()
        .warn(
            "A write failed midway: rewriting any append-only file, and syncing replicas in full");
    if (log != null) {
      log.effectLost();
    }
    if (feed != null && !following) {
      feed.startOver();
    }
  }

  private void logAside(int writeDatabase, RopeSlice command) {
    if (log != null) {
      log.appendAside(writeDatabase, command);
    }
  }

  private void select(int index) {
    if (index != 0 && feed != null) {
      feed.writesTo(index);
    }
    if (index != database || mustSelect) {
      mustSelect = false;
      database = index;
      selections.array(2);
      selections.bulk("SELECT");
      selections.bulk(database);
      selections.flush();
    }
  }
}
