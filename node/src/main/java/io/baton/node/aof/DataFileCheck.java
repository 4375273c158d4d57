package io.baton.node.aof;

import io.baton.node.data.Database;
import io.baton.node.data.Dataset;
import io.baton.node.host.Environment;
import io.baton.node.host.NodePoint;
import io.baton.store.digest.Digest;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;

/**
 * Compares the append-only file that was just loaded with a data file that was saved later. Other
 * servers leave such a pair whenever they save while idle, and then both hold the same. If they
 * differ, the log was off for a time or one file came from elsewhere, and only the operator knows
 * which is wanted. One is loaded after the other, so the memory for one is enough.
 */
final class DataFileCheck {
  private static final int KEYS_PER_STEP = 1000;

  private final Environment environment;
  private final Dataset dataset;
  private final Consumer<Runnable> loadDataFile;
  private final Dated log;
  private final Dated dataFile;
  private final Runnable onSame;
  private final long now;

  /** A file, and the last Unix time at which it is known to have held the node's data. */
  record Dated(Path file, long millis) {
    private String describe(Digest digest) {
      return "%s (%d keys, as of %s)".formatted(file, digest.keys(), Instant.ofEpochMilli(millis));
    }
  }

  DataFileCheck(
      Environment environment,
      Dataset dataset,
      Consumer<Runnable> loadDataFile,
      Dated log,
      Dated dataFile,
      Runnable onSame) {
    this.environment = environment;
    this.dataset = dataset;
    this.loadDataFile = loadDataFile;
    this.log = log;
    this.dataFile = dataFile;
    this.onSame = onSame;
    this.now = environment.clock().wallMillis();
  }

  void start() {
    environment.log().info("Comparing {} with {}, which is newer", log.file, dataFile.file);
    environment.host().reached(NodePoint.COMPARING_FILES);
    digest(this::replaceData);
  }

  private void replaceData(Digest logged) {
    dataset.databases().forEach(dataset::flush);
    reclaim(() -> loadDataFile.accept(() -> digest(saved -> compare(logged, saved))));
  }

  private void compare(Digest logged, Digest saved) {
    if (logged.value() == saved.value()) {
      onSame.run();
      return;
    }
    environment
        .host()
        .failed(
            "%s is newer than %s, and holds other data. Move away the one that is not wanted: the data file, or the append-only file with all its parts"
                .formatted(dataFile.describe(saved), log.describe(logged)));
  }

  private void reclaim(Runnable then) {
    if (dataset.store().hasGarbage()) {
      dataset.store().reclaim();
      environment.scheduler().schedule(0, () -> reclaim(then));
    } else {
      then.run();
    }
  }

  private void digest(Consumer<Digest> then) {
    step(new Digest(now), dataset.databases(), 0, then);
  }

  private void step(Digest digest, List<Database> left, long cursor, Consumer<Digest> then) {
    if (left.isEmpty()) {
      then.accept(digest);
      return;
    }
    Database database = left.getFirst();
    long next =
        database.keyspace().scan(cursor, KEYS_PER_STEP, key -> digest.add(database.index(), key));
    List<Database> rest = next == 0 ? left.subList(1, left.size()) : left;
    environment.scheduler().schedule(0, () -> step(digest, rest, next, then));
  }
}
