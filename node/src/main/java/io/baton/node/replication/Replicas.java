package io.baton.node.replication;

import static io.baton.node.config.Directives.CLIENT_OUTPUT_BUFFER_LIMIT;
import static io.baton.node.config.Directives.DIR;
import static io.baton.node.config.Directives.REPL_BACKLOG_SIZE;
import static io.baton.node.config.Directives.REPL_DISKLESS_SYNC_DELAY;
import static io.baton.node.config.Directives.REPL_TIMEOUT;
import static java.util.Objects.requireNonNull;

import io.baton.node.config.Directives;
import io.baton.node.config.OutputLimits.ClientClass;
import io.baton.node.config.OutputLimits.Limit;
import io.baton.node.config.Settings;
import io.baton.node.data.MemoryBudget;
import io.baton.node.host.Environment;
import io.baton.node.host.NodePoint;
import io.baton.node.replication.Replica.State;
import io.baton.node.snapshot.Snapshots;
import io.baton.node.stats.Stats;
import io.baton.node.stats.Stats.Counter;
import io.baton.node.stream.Backlog;
import io.baton.node.stream.ReplicationStream;
import io.baton.runtime.Worker;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The replicas that this node feeds: their snapshots, their stream, and their limits. */
final class Replicas {
  private static final long KEEP_ALIVE_MILLIS = 1000;

  /** A replica may be this far behind the backlog even while memory is short. */
  private static final long ASSURED_LAG_BYTES = 8 << 20;

  private final Settings settings;
  private final Environment environment;
  private final Stats stats;
  private final Snapshots snapshots;
  private final MemoryBudget memory;
  private final ReplicationStream stream;
  private final Backlog backlog;
  private final Acks acks;
  private final SyncAdmission admission;

  private final ReplicationHost host;
  private final Worker worker;
  private final List<Replica> all = new ArrayList<>();
  private @Nullable FullSync fullSync;
  private long waitingSinceMillis;
  private long backlogNeededMillis;
  private boolean backlogExpired;

  Replicas(
      Settings settings,
      Environment environment,
      Stats stats,
      Loader loader,
      ReplicationStream stream,
      Acks acks,
      SyncAdmission admission,
      ReplicationHost host) {
    this.host = host;
    this.settings = settings;
    this.environment = environment;
    this.stats = stats;
    this.snapshots = loader.snapshots();
    this.memory = loader.dataset().memory();
    this.stream = stream;
    this.admission = admission;
    this.backlog = stream.backlog();
    this.acks = acks;
    this.backlogNeededMillis = environment.clock().millis();

    this.worker = environment.workers().get();
  }

  List<Replica> all() {
    return List.copyOf(all);
  }

  boolean isEmpty() {
    return all.isEmpty();
  }

  /** A write may ask, so this allocates nothing. */
  int countHeardWithin(int seconds) {
    int count = 0;
    for (int i = 0; i < all.size(); i++) {
      Replica replica = all.get(i);
      count += replica.has(0) && replica.silenceMillis() / 1000 <= seconds ? 1 : 0;
    }
    return count;
  }

  void addContinuing(ReplicaConnection connection, long offset) {
    Replica replica = add(connection, false);
    environment.log().info("Replica {} continues from offset {}", replica.endpoint(), offset);
    replica.continueFrom(stream.id().current(), offset);
    replica.feed(backlog);
    acks.recheck();
  }

  void addForFullSync(ReplicaConnection connection, boolean silent) {
    if (all.stream().noneMatch(replica -> replica.state() == State.AWAITING_SNAPSHOT)) {
      waitingSinceMillis = environment.clock().millis();
    }
    environment.log().info("Replica {} needs a full sync", add(connection, silent).endpoint());
    environment.host().reached(NodePoint.FULL_SYNC_QUEUED);
    startFullSyncIfDue();
  }

  void closeAll() {
    all().forEach(Replica::close);
  }

  /** Drops no replica, so it may be called in the middle of a command. */
  void send() {
    for (int i = 0; i < all.size(); i++) {
      all.get(i).feed(backlog);
    }
  }

  /** Sends what is new, and trims the backlog to what is configured or still unsent. */
  void feed() {
    long backlogSize = settings.get(REPL_BACKLOG_SIZE);
    long keepFrom = backlog.end() - (backlogExpired && all.isEmpty() ? 0 : backlogSize);
    Limit limit = settings.get(CLIENT_OUTPUT_BUFFER_LIMIT).of(ClientClass.REPLICA);
    // Backwards, because dropping a replica removes it.
    for (int i = all.size() - 1; i >= 0; i--) {
      Replica replica = all.get(i);
      if (replica.state() != State.AWAITING_SNAPSHOT) {
        replica.feed(backlog);
        // What the backlog keeps anyway is not held against it, nor is one long value.
        long behind = backlog.end() - replica.sentOffset();
        behind -= behind > backlogSize ? backlog.restOfNextString(replica.sentOffset()) : 0;
        if (replica.lag().breaks(limit, behind > backlogSize ? behind : 0)) {
          stats.count(Counter.CLIENT_OUTPUT_BUFFER_LIMIT_DISCONNECTIONS);
          drop(replica, "it fell further behind than client-output-buffer-limit");
        } else if (behind > backlogSize + ASSURED_LAG_BYTES && memory.isShort()) {
          drop(replica, "it fell further behind than this node has memory for");
        } else {
          keepFrom = Math.min(keepFrom, replica.sentOffset());
        }
      }
    }
    backlog.trimTo(keepFrom);
  }

  void tick() {
    long timeoutMillis = settings.get(REPL_TIMEOUT) * 1000L;
    admission.tick(backlog.end());
    reviewBacklog();
    for (Replica replica : all()) {
      replica.noteInput();
      String refusal = refusalOf(replica);
      if (refusal != null) {
        drop(replica, refusal);
      } else if (replica.isWaiting()) {
        if (replica.silenceMillis() >= KEEP_ALIVE_MILLIS) {
          replica.keepAlive();
        }
      } else if (replica.silenceMillis() > timeoutMillis && owesAnAnswer(replica)) {
        drop(replica, "it was silent for longer than repl-timeout");
      }
    }
    startFullSyncIfDue();
  }

  /** A replica keeps its backlog, for the others to continue from should it be promoted. */
  private void reviewBacklog() {
    long now = environment.clock().millis();
    if (!all.isEmpty() || stream.isFollowing()) {
      backlogNeededMillis = now;
    }
    long seconds = settings.get(Directives.REPL_BACKLOG_TTL);
    backlogExpired = seconds > 0 && (now - backlogNeededMillis) / 1000 >= seconds;
    if (backlogExpired) {
      feed();
    }
  }

  void dropThoseThatSkipRecords() {
    for (Replica replica : all()) {
      if (replica.keepsACopy() && !admission.readsRecords(replica.labels())) {
        drop(replica, "it cannot follow a move of slots, and needs a full sync afterwards");
      }
    }
  }

  void dropThoseThatMisplace(int database) {
    if (all.stream().anyMatch(replica -> misplaces(replica, database))) {
      all().stream()
          .filter(replica -> misplaces(replica, database))
          .forEach(replica -> drop(replica, admission.misplacement(database)));
    }
  }

  private boolean misplaces(Replica replica, int database) {
    return replica.keepsACopy() && admission.misplaces(replica.labels(), database);
  }

  void acknowledged(Replica replica) {
    replica.feed(backlog);
    host.sync().acknowledged(replica);
    acks.recheck();
  }

  void countSent(long bytes) {
    stats.add(Counter.TOTAL_NET_REPL_OUTPUT_BYTES, bytes);
  }

  void drained(Replica replica) {
    replica.feed(backlog);
    if (fullSync != null) {
      fullSync.resume();
    }
  }

  void remove(Replica replica) {
    all.remove(replica);
    environment.log().info("Replica {} is disconnected", replica.endpoint());
    if (fullSync != null) {
      fullSync.remove(replica);
    }

    environment.scheduler().endOfTurn(acks::recheck);
  }

  /** One that is only kept waiting by a slower receiver of the same snapshot is not at fault. */
  private static boolean owesAnAnswer(Replica replica) {
    return replica.state() == State.RECEIVING_SNAPSHOT ? !replica.hasRoom() : !replica.isSilent();
  }

  /** The data may have changed since it was admitted. */
  private @Nullable String refusalOf(Replica replica) {
    return replica.keepsACopy() ? admission.refusal(replica.labels()) : null;
  }

  private Replica add(ReplicaConnection connection, boolean silent) {
    Replica replica = new Replica(this, connection, environment.clock(), silent);
    if (settings.get(Directives.REPL_DISABLE_TCP_NODELAY)) {
      replica.allowDelay();
    }
    all.add(replica);
    return replica;
  }

  private void drop(Replica replica, String cause) {
    environment.log().warn("Dropping replica {}: {}", replica.endpoint(), cause);
    replica.close();
  }

  private List<Replica> waiting() {
    return all.stream()
        .filter(
            replica -> replica.state() == State.AWAITING_SNAPSHOT && host.sync().mayResync(replica))
        .toList();
  }

  /** The delay lets replicas that arrive together share a snapshot. */
  private void startFullSyncIfDue() {
    if (fullSync != null && !fullSync.isRunning()) {
      fullSync = null;
    }
    long waitedMillis = environment.clock().millis() - waitingSinceMillis;
    int enough = settings.get(Directives.REPL_DISKLESS_SYNC_MAX_REPLICAS);
    boolean due =
        waitedMillis >= settings.get(REPL_DISKLESS_SYNC_DELAY) * 1000L
            || !settings.get(Directives.REPL_DISKLESS_SYNC)
            || (enough > 0 && waiting().size() >= enough);
    if (fullSync == null) {
      waiting().stream()
          .map(Replica::labels)
          .filter(labels -> due || labels.recovers || !labels.takesEndMarkedSnapshot)
          .findFirst()
          .ifPresent(labels -> startFullSync(labels.form()));
    }
  }

  private void startFullSync(SnapshotForm form) {
    List<Replica> receivers =
        waiting().stream().filter(replica -> replica.labels().form().equals(form)).toList();
    if (!form.endMarked() || receivers.stream().anyMatch(Replica::isSilent)) {
      // A tool does not look in the snapshot for the database that the stream has selected.
      stream.selectAgain();
    }
    fullSync =
        new FullSync(
            environment,
            settings.get(DIR),
            snapshots,
            worker,
            requireNonNull(stream.position()),
            receivers);
  }
}
