package io.baton.node.role;

import static io.baton.node.config.Directives.APPENDONLY;
import static io.baton.node.config.Directives.DIR;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.baton.node.config.Settings;
import io.baton.node.host.Environment;
import io.baton.node.host.NodePoint;
import io.baton.node.persistence.StateFile;
import io.baton.node.replication.PrimaryLink;
import io.baton.node.replication.Replica;
import io.baton.node.replication.Replication;
import io.baton.node.snapshot.Saver;
import io.baton.node.snapshot.SnapshotTime;
import io.baton.node.stream.Position;
import io.baton.protocol.peer.GroupStatus;
import io.baton.runtime.Clock;
import io.baton.runtime.Disk;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The primary of a plain pair stays the primary when it restarts, but has only what it last saved.
 * Its replicas would copy that. So while it still counts as loading, it takes its data back from a
 * Baton replica that has more. An append-only file has everything, and makes this needless.
 */
final class PairRecovery {
  private static final long POLL_MILLIS = 10;

  /** After so many copies have broken off, the node starts with what it has. */
  private static final int MAX_ATTEMPTS = 5;

  /** A replica that stays away for this long is no longer asked. */
  private static final long FORGET_MILLIS = 60_000;

  private final RoleState state;
  private final Settings settings;
  private final Environment environment;
  private final Replication replication;
  private final Saver saver;
  private final RoleHost host;
  private final Clock clock;
  private final Path file;
  private final Map<Endpoint, Long> seenMillis = new LinkedHashMap<>();
  private PairFile noted = PairFile.NONE;
  private List<String> histories = List.of();
  private long loadedSnapshotMillis;

  PairRecovery(
      RoleState state,
      Settings settings,
      Environment environment,
      Replication replication,
      Saver saver,
      RoleHost host) {
    this.state = state;
    this.settings = settings;
    this.environment = environment;
    this.replication = replication;
    this.saver = saver;
    this.host = host;
    this.clock = environment.clock();
    this.file = settings.get(DIR).resolve("pair-" + settings.peerPort() + ".conf");
  }

  Path file() {
    return file;
  }

  void load() throws IOException {
    String text = new StateFile(file, environment).read();
    noted = text == null ? PairFile.NONE : PairFile.parse(text);
    loadedSnapshotMillis = SnapshotTime.of(environment.disk(), saver.file());
  }

  /** Starts replication as a primary, and then runs an action. */
  void lead(@Nullable Position loaded, Runnable then) {
    boolean replaced = !noted.snapshots().contains(loadedSnapshotMillis);
    if (noted.replicas().isEmpty() || replaced || settings.get(APPENDONLY)) {
      state.start(loaded, null);
      then.run();
    } else {
      state.start(loaded, PrimaryLink.NOBODY);
      askReplicas(1, then);
    }
  }

  /** Brings the file up to date. A node that is not a plain primary notes no replica. */
  void review(boolean isPlainPrimary) {
    long now = clock.millis();
    for (Replica replica : replication.replicas()) {
      if (!replica.runId().isEmpty()) {
        seenMillis.put(replica.endpoint(), now);
        histories = List.of(replication.id().current());
      }
    }
    seenMillis.values().removeIf(seen -> !isPlainPrimary || now - seen > FORGET_MILLIS);
    PairFile current =
        seenMillis.isEmpty() || settings.get(APPENDONLY)
            ? PairFile.NONE
            : new PairFile(List.copyOf(seenMillis.keySet()), histories, snapshots());
    if (!current.equals(noted)) {
      noted = current;
      write(current);
    }
  }

  private List<Long> snapshots() {
    long saved = saver.savedSnapshotMillis().orElse(loadedSnapshotMillis);
    return Stream.concat(Stream.of(saved), saver.runningSnapshotMillis().stream()).toList();
  }

  /**
   * The saver's worker puts this on the disk before the data file that it names. A node without a
   * usable directory must still serve, so a failure is only logged.
   */
  private void write(PairFile content) {
    Disk disk = environment.disk();
    saver
        .worker()
        .submit(
            () -> {
              if (content.replicas().isEmpty()) {
                disk.delete(file);
              } else {
                disk.save(file, content.text().getBytes(UTF_8));
              }
            },
            () -> {},
            e ->
                environment
                    .log()
                    .warn(
                        "Cannot save {}, which a restart needs to find its replicas: {}",
                        file,
                        e.toString()));
  }

  private void askReplicas(int attempt, Runnable then) {
    new StatusPoll(
        host.peerDialer(),
        environment.scheduler(),
        noted.replicas(),
        StatusPoll.TIMEOUT_MILLIS,
        (poll, _) -> {
          if (poll.isOver()) {
            chooseSource(poll.answers(), attempt, then);
          }
        });
  }

  private void chooseSource(Map<Endpoint, GroupStatus> replicas, int attempt, Runnable then) {
    Optional<Map.Entry<Endpoint, GroupStatus>> best =
        replicas.entrySet().stream()
            .filter(replica -> hasMore(replica.getValue()))
            .max(Map.Entry.comparingByValue(Comparator.comparingLong(GroupStatus::offset)));
    if (best.isEmpty()) {
      finish(/* copied= */ attempt > 1, then);
      return;
    }
    environment
        .log()
        .info("Taking the data back from replica {}, which has more", best.get().getKey());
    environment.host().reached(NodePoint.TAKING_DATA_BACK);
    state.setPrimary(best.get().getKey());
    copy(best.get().getValue().offset(), attempt, then);
  }

  /** A replica that has been promoted meanwhile, as by Sentinel, has a stream of its own. */
  private boolean hasMore(GroupStatus replica) {
    return replica.role() == GroupStatus.Role.FOLLOWING
        && noted.histories().contains(replica.history())
        && (replication.position() == null || replica.offset() > replication.offset());
  }

  /** A link that fails is not dialled again, since the replica may have restarted with less. */
  private void copy(long offset, int attempt, Runnable then) {
    PrimaryLink link = requireNonNull(replication.primary());
    if (replication.hasPrimarysData() && replication.offset() >= offset) {
      finish(/* copied= */ true, then);
    } else if (link.failure().isEmpty()) {
      replication.tick();
      environment.scheduler().schedule(POLL_MILLIS, () -> copy(offset, attempt, then));
    } else if (attempt < MAX_ATTEMPTS) {
      state.setPrimary(PrimaryLink.NOBODY);
      askReplicas(attempt + 1, then);
    } else {
      environment.log().warn("Starting without the replica's data: {}", link.failure());
      finish(/* copied= */ true, then);
    }
  }

  /** The replicas have the stream under an earlier ID until they connect again. */
  private void finish(boolean copied, Runnable then) {
    state.setPrimary(null);
    histories = List.of(replication.id().current(), replication.id().previous());
    noted.replicas().forEach(replica -> seenMillis.put(replica, clock.millis()));
    then.run();
    if (copied && saver.followsReplacedData()) {
      saver.dataReplaced(() -> {}, _ -> {});
    }
  }
}
