package io.baton.node.role;

import static io.baton.node.config.Directives.APPENDONLY;
import static io.baton.node.config.Directives.DIR;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.node.call.CommandException;
import io.baton.node.config.Settings;
import io.baton.node.host.Environment;
import io.baton.node.persistence.StateFile;
import io.baton.node.replication.Replica;
import io.baton.node.replication.Replication;
import io.baton.node.role.PairFile.Branch;
import io.baton.node.snapshot.Saver;
import io.baton.node.snapshot.SnapshotTime;
import io.baton.node.stream.Position;
import io.baton.protocol.resp.ErrorCode;
import io.baton.runtime.Disk;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Worker;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a plain primary's pair file up to date, and its replicas from being overwritten with less
 * than they have. An append-only file has everything, and makes this needless.
 */
public final class PairNotes {
  /** A replica that stays away for this long is no longer asked after a restart. */
  private static final long FORGET_MILLIS = 60_000;

  private static final int MAX_STREAMS = 16;

  private final Settings settings;
  private final Environment environment;
  private final Replication replication;
  private final Saver saver;
  private final RoleHost host;
  private final Path file;
  private final Map<Endpoint, Long> seenMillis = new LinkedHashMap<>();
  private final Set<String> refusedStreams = new HashSet<>();
  private List<Branch> streams = List.of();
  private PairFile written = PairFile.NONE;

  /** A replica may return after any time, and one of another make cannot be asked at all. */
  private boolean hasHadReplica;

  private long loadedSnapshotMillis;
  private boolean discarding;

  PairNotes(
      Settings settings,
      Environment environment,
      Replication replication,
      Saver saver,
      RoleHost host) {
    this.settings = settings;
    this.environment = environment;
    this.replication = replication;
    this.saver = saver;
    this.host = host;
    this.file = settings.get(DIR).resolve("pair-" + settings.peerPort() + ".conf");
  }

  /** Refuses a replica that has writes which this primary lost in a restart. */
  public void requireNothingLost(String replicaHost, String id, long offset) {
    if (streams.stream()
        .noneMatch(noted -> noted.id().equals(id) && offset > noted.includedOffset())) {
      return;
    }
    // The file must go on naming it.
    seenMillis.replaceAll((_, _) -> environment.clock().millis());
    String cause =
        "the replica has writes that its primary lost in a restart. To keep them, make it the"
            + " primary. To drop them, send it REPLICAOF NO ONE and then REPLICAOF again";
    if (refusedStreams.add(id)) {
      environment.log().warn("Not feeding a replica on {}: {}", replicaHost, cause);
    }
    throw new CommandException(ErrorCode.NOMASTERLINK.message("Can't SYNC: " + cause));
  }

  /** SHUTDOWN NOSAVE asks for the data file's state, so the next start takes nothing back. */
  public void discard() {
    if (!written.equals(PairFile.NONE)) {
      discarding = true;
      write(PairFile.NONE);
      try {
        // The process may end before the worker gets to it.
        environment.disk().delete(file);
      } catch (IOException e) {
        warn(e);
      }
    }
  }

  Path file() {
    return file;
  }

  /** Ignores the notes if an operator has replaced the data file. */
  void load() throws IOException {
    String text = new StateFile(file, environment).read();
    loadedSnapshotMillis = SnapshotTime.of(environment.disk(), saver.file());
    if (text == null) {
      return;
    }
    PairFile.Stored stored = PairFile.parse(text);
    written = stored.content();
    if (!stored.describes(loadedSnapshotMillis, modifiedMillis(environment.disk(), saver.file()))) {
      environment.log().info("The data file has been replaced, so the replicas will copy it");
    } else if (!settings.get(APPENDONLY)) {
      hasHadReplica = true;
      streams = written.streams();
      written.replicas().forEach(replica -> seenMillis.put(replica, 0L));
    }
  }

  List<Endpoint> replicas() {
    return List.copyOf(seenMillis.keySet());
  }

  /** 0 for the newest stream that this primary has written, and -1 for one that it has not. */
  int ageOf(String id) {
    return streams.stream().map(Branch::id).toList().indexOf(id);
  }

  /** Says that the node leads again, from this place in one of its earlier streams or in none. */
  void resumedFrom(@Nullable Position place) {
    int age = place == null ? -1 : ageOf(place.replicationId());
    List<Branch> next = new ArrayList<>(streams);
    for (int newer = 0; newer < (age < 0 ? streams.size() : age); newer++) {
      next.set(newer, new Branch(streams.get(newer).id(), Branch.NOTHING));
    }
    if (place != null && age >= 0) {
      next.set(age, new Branch(place.replicationId(), place.offset()));
    }
    streams = List.copyOf(next);
    seenMillis.replaceAll((_, _) -> environment.clock().millis());
  }

  /** Brings the file up to date. A node that is not a plain primary notes nothing. */
  void review(boolean isPlainPrimary) {
    long now = environment.clock().millis();
    discarding &= host.isStopping();
    if (!isPlainPrimary || settings.get(APPENDONLY)) {
      seenMillis.clear();
      hasHadReplica = false;
      streams = List.of();
    } else {
      replication.replicas().stream()
          .filter(replica -> !replica.runId().isEmpty())
          .forEach(replica -> seenMillis.put(replica.endpoint(), now));
      seenMillis.values().removeIf(seen -> now - seen > FORGET_MILLIS);
      hasHadReplica |= replication.replicas().stream().anyMatch(Replica::losesDataInFullSync);

      noteStream(replication.id().current());
    }
    PairFile current =
        !hasHadReplica || discarding
            ? PairFile.NONE
            : new PairFile(replicas(), streams, snapshots());
    if (!current.equals(written)) {
      write(current);
    }
  }

  private void noteStream(String id) {
    if (streams.isEmpty() || !streams.getFirst().id().equals(id)) {
      streams =
          Stream.concat(Stream.of(new Branch(id, Branch.ALL)), streams.stream())
              .limit(MAX_STREAMS)
              .toList();
    }
  }

  private List<Long> snapshots() {
    long saved = saver.savedSnapshotMillis().orElse(loadedSnapshotMillis);
    return Stream.concat(Stream.of(saved), saver.runningSnapshotMillis().stream()).toList();
  }

  /** The saver's worker puts this on the disk before the data file that it names. */
  private void write(PairFile content) {
    written = content;
    Disk disk = environment.disk();
    Path dataFile = saver.file();
    Worker.Work work =
        content.equals(PairFile.NONE)
            ? () -> disk.delete(file)
            : () -> disk.save(file, content.text(modifiedMillis(disk, dataFile)).getBytes(UTF_8));
    saver.worker().submit(work, () -> {}, this::warn);
  }

  /** A node without a usable directory must still serve. */
  private void warn(IOException e) {
    environment
        .log()
        .warn("Cannot update {}, which the next start relies on: {}", file, e.toString());
  }

  private static long modifiedMillis(Disk disk, Path dataFile) throws IOException {
    try (InputStream existing = disk.open(dataFile).orElse(null)) {
      return existing == null ? 0 : disk.modifiedMillis(dataFile);
    }
  }
}
