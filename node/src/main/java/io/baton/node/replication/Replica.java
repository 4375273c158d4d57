package io.baton.node.replication;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.node.config.OutputLimitCheck;
import io.baton.node.stream.Backlog;
import io.baton.node.stream.Position;
import io.baton.protocol.peer.InSyncSet;
import io.baton.runtime.Clock;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import org.jspecify.annotations.Nullable;

/** A replica as the node that feeds it sees it. */
public final class Replica implements ReplicationLink {
  /** More than this is left in the backlog rather than copied into the link. */
  private static final long MAX_UNSENT_BYTES = 512 * 1024;

  private final Replicas replicas;
  private final ReplicaConnection connection;
  private final Clock clock;
  private final Link link;
  private final OutputLimitCheck lag;

  /** It asked with SYNC: it gets no PSYNC reply and acknowledges nothing. */
  private final boolean silent;

  private State state = State.AWAITING_SNAPSHOT;
  private long sentOffset;
  private long ackedOffset;
  private long syncedOffset = -1;
  private long heardMillis;

  /** When it began to load its snapshot, or to stream. */
  private long enteredMillis;

  private long heardBytes;
  private boolean clearedForSnapshot;

  /** A partial resync starts at the last of these, a full one goes through them in order. */
  public enum State {
    AWAITING_SNAPSHOT,
    /** Its snapshot is going to a scratch file, since it must be told the length first. */
    AWAITING_LENGTH,
    RECEIVING_SNAPSHOT,
    /** If it finds the snapshot's end by its last bytes, none may follow until it acks. */
    LOADING_SNAPSHOT,
    STREAMING
  }

  Replica(Replicas replicas, ReplicaConnection connection, Clock clock, boolean silent) {
    this.replicas = replicas;
    this.connection = connection;
    this.clock = clock;
    this.lag = new OutputLimitCheck(clock);
    this.silent = silent;
    this.heardMillis = clock.millis();
    this.link = connection.streamTo(this);
  }

  public State state() {
    return state;
  }

  /** Where it serves clients. */
  public Endpoint endpoint() {
    String announced = connection.replicaLabels().host;
    return new Endpoint(
        announced.isEmpty() ? connection.remote().host() : announced,
        connection.replicaLabels().port);
  }

  /** Its ID in the cluster, or empty. */
  public String nodeId() {
    return connection.replicaLabels().nodeId;
  }

  /** Empty unless it is a standalone Baton node. */
  public String runId() {
    return connection.replicaLabels().runId;
  }

  public int priority() {
    return connection.replicaLabels().priority;
  }

  public boolean knowsSyncMode() {
    return labels().knowsSyncMode;
  }

  /** What it would be in the in-sync set, once it has said. */
  public InSyncSet.@Nullable Member member() {
    return labels().member;
  }

  /** Whether this node has been recorded as a synchronous primary since the replica asked. */
  public boolean isClearedForSnapshot() {
    return clearedForSnapshot;
  }

  public boolean isLeaving() {
    return labels().leaving;
  }

  public void clearForSnapshot() {
    clearedForSnapshot = true;
  }

  /** How much is durable in its append-only file, or -1. */
  public long syncedOffset() {
    return syncedOffset;
  }

  public long ackedOffset() {
    return ackedOffset;
  }

  /** Whether it has said, over this link, that it has applied the stream up to an offset. */
  public boolean has(long offset) {
    return state == State.STREAMING && ackedOffset >= offset;
  }

  /** Whether its sync may be about to end, or has ended within this time. */
  public boolean isJoining(long millis) {
    return state == State.LOADING_SNAPSHOT
        || (state == State.STREAMING && clock.millis() - enteredMillis < millis);
  }

  public long silenceMillis() {
    return clock.millis() - heardMillis;
  }

  /** Whether it has said that its append-only file is durable up to an offset. */
  public boolean hasSynced(long offset) {
    return state == State.STREAMING && syncedOffset >= offset;
  }

  /** {@code synced} is -1 from a replica without an append-only file. */
  public void acknowledge(long offset, long synced) {
    syncedOffset = synced;
    ackedOffset = Math.max(ackedOffset, offset);
    heardMillis = clock.millis();
    if (state == State.LOADING_SNAPSHOT) {
      enter(State.STREAMING);
    }
    replicas.acknowledged(this);
  }

  @Override
  public void drained() {
    replicas.drained(this);
  }

  @Override
  public void closed() {
    replicas.remove(this);
  }

  OutputLimitCheck lag() {
    return lag;
  }

  ReplicaLabels labels() {
    return connection.replicaLabels();
  }

  /** Whether a full sync would overwrite whatever it has. */
  public boolean losesDataInFullSync() {
    return keepsACopy() && !labels().canKeepData;
  }

  /** False for a tool that only stores the snapshot, or prints the stream. */
  public boolean keepsACopy() {
    return !silent && labels().wantsACopy();
  }

  /** Whether it has been sent nothing of its snapshot yet. */
  boolean isWaiting() {
    return state == State.AWAITING_SNAPSHOT || state == State.AWAITING_LENGTH;
  }

  boolean isSilent() {
    return silent;
  }

  /** The first offset that it has not been sent. It has none while it awaits a snapshot. */
  long sentOffset() {
    return sentOffset;
  }

  boolean hasRoom() {
    return link.unsentBytes() < MAX_UNSENT_BYTES;
  }

  /** While it loads, it acknowledges nothing and sends empty lines instead. */
  void noteInput() {
    if (state == State.LOADING_SNAPSHOT && connection.receivedBytes() > heardBytes) {
      heardMillis = clock.millis();
    }
    heardBytes = connection.receivedBytes();
  }

  void keepAlive() {
    heardMillis = clock.millis();
    sendText("\n");
  }

  void continueFrom(String replicationId, long offset) {
    enter(State.STREAMING);
    sentOffset = offset;
    ackedOffset = offset;
    sendText("+CONTINUE" + (labels().takesNewId ? " " + replicationId : "") + "\r\n");
  }

  void beginSync(Position position) {
    state = State.AWAITING_LENGTH;
    sentOffset = position.offset();
    if (!silent) {
      String place = position.replicationId() + " " + position.offset();
      sendText("+FULLRESYNC " + place + (labels().mustKeepData ? " KEEP" : "") + "\r\n");
    }
  }

  void beginSnapshot(String header) {
    state = State.RECEIVING_SNAPSHOT;
    sendText(header + "\r\n");
  }

  void sendSnapshot(byte[] bytes, int length) {
    heardMillis = clock.millis();
    link.write(bytes, 0, length);
    replicas.countSent(length);
    link.flush();
  }

  /** The mark is empty if the length was given. */
  void endSnapshot(String endMark) {
    enter(silent && endMark.isEmpty() ? State.STREAMING : State.LOADING_SNAPSHOT);
    sendText(endMark);
    if (labels().wantsSnapshotOnly) {
      close();
    } else {
      replicas.drained(this);
    }
  }

  /** Sends as much of the stream as the link will take. */
  void feed(Backlog backlog) {
    long from = sentOffset;
    while (takesStream() && sentOffset < backlog.end() && hasRoom()) {
      do {
        sentOffset = backlog.read(sentOffset, link::write);
      } while (sentOffset < backlog.end() && hasRoom());
      link.flush();
    }
    replicas.countSent(sentOffset - from);
  }

  void allowDelay() {
    link.allowDelay();
  }

  void close() {
    connection.close();
  }

  private boolean takesStream() {
    return state == State.STREAMING
        || (state == State.LOADING_SNAPSHOT && !labels().takesEndMarkedSnapshot);
  }

  private void sendText(String text) {
    link.send(text.getBytes(UTF_8));
  }

  private void enter(State next) {
    state = next;
    enteredMillis = clock.millis();
  }
}
