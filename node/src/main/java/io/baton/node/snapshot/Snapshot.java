package io.baton.node.snapshot;

import static io.baton.node.config.Directives.SNAPSHOT_MEMORY_LIMIT;
import static java.util.Collections.emptyIterator;

import io.baton.node.config.Settings;
import io.baton.runtime.Scheduler;
import io.baton.runtime.Worker;
import io.baton.store.FrozenKeyspace;
import io.baton.store.Keyspace;
import io.baton.store.Store;
import io.baton.store.bytes.ByteSink;
import io.baton.store.rdb.Crc64;
import io.baton.store.rdb.RdbWriter;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The node's data at one instant, on its way out as an RDB file. The node's thread reads frozen
 * views a chunk at a time, a worker checksums each chunk, and clients are served in between.
 */
public final class Snapshot {
  private static final int CHUNK_BYTES = 128 * 1024;
  private static final int CHUNKS_IN_FLIGHT = 4;
  private static final long BUDGET_CHECK_MILLIS = 100;
  private static final long DEFAULT_BUDGET_SLACK_BYTES = 256L << 20;

  private final Settings settings;
  private final Scheduler scheduler;
  private final Worker worker;
  private final Destination destination;
  private final List<@Nullable FrozenKeyspace> views = new ArrayList<>();
  private final @Nullable SnapshotFields fields;
  private final RdbWriter writer;
  private final long dataBytes;
  private final @Nullable String defect;
  private final Deque<ByteSink> spareChunks = new ArrayDeque<>();

  /** Used only by the worker. */
  private final Crc64 checksum = new Crc64();

  private long peakRetainedBytes;
  private boolean stepScheduled;
  private boolean allRead;
  private boolean ended;

  /** Where the bytes go. Each chunk is offered to both methods, and lent for the call only. */
  public interface Destination {
    /** Called on the worker's thread. */
    default void store(ByteSink chunk, boolean last) throws IOException {}

    /** Called on the node's thread. */
    default void send(ByteSink chunk) {}

    /** After answering no, the destination calls {@link Snapshot#resume} when it has room. */
    default boolean hasRoom() {
      return true;
    }

    void finished();

    void failed(String cause);
  }

  /**
   * What to write.
   *
   * @param defect why it must not be written after all, if so
   */
  record Content(
      List<Keyspace> databases,
      @Nullable SnapshotFields fields,
      List<byte[]> libraries,
      @Nullable String defect) {}

  Snapshot(
      Settings settings,
      Scheduler scheduler,
      Store store,
      Content content,
      Worker worker,
      Destination destination) {
    this.settings = settings;
    this.scheduler = scheduler;
    this.worker = worker;
    this.destination = destination;
    this.fields = content.fields;
    this.defect = content.defect;
    content.databases.forEach(keys -> views.add(keys.size() == 0 ? null : keys.freeze()));
    this.writer =
        new RdbWriter(
            views, fields == null ? emptyIterator() : fields, content.libraries.iterator());
    this.dataBytes = store.usedBytes();
    for (int i = 0; i < CHUNKS_IN_FLIGHT; i++) {
      spareChunks.add(new ByteSink());
    }
    scheduler.schedule(BUDGET_CHECK_MILLIS, this::checkBudget);
  }

  long takenMillis() {
    return fields == null ? 0 : fields.takenMillis();
  }

  public void resume() {
    if (!stepScheduled) {
      stepScheduled = true;
      scheduler.schedule(0, this::step);
    }
  }

  /** Stops without a further word to the destination, except for chunks that the worker has. */
  public void cancel() {
    ended = true;
    releaseViews();
  }

  private void step() {
    stepScheduled = false;
    if (defect != null) {
      fail(defect);
    }
    if (ended || allRead || spareChunks.isEmpty() || !destination.hasRoom()) {
      return;
    }
    ByteSink chunk = spareChunks.remove();
    chunk.clear();
    boolean last = writer.step(chunk, CHUNK_BYTES);
    if (last) {
      allRead = true;
      measureRetained();
      releaseViews();
    }
    worker.submit(() -> store(chunk, last), () -> stored(chunk, last), e -> fail(e.toString()));
    resume();
  }

  private void store(ByteSink chunk, boolean last) throws IOException {
    checksum.update(chunk.array(), 0, chunk.size());
    if (last) {
      chunk.putLittleEndian(checksum.value(), Long.BYTES);
    }
    destination.store(chunk, last);
  }

  private void stored(ByteSink chunk, boolean last) {
    if (ended) {
      return;
    }
    destination.send(chunk);
    spareChunks.add(chunk);
    if (last) {
      ended = true;
      destination.finished();
    } else {
      resume();
    }
  }

  private void checkBudget() {
    if (ended || allRead) {
      return;
    }
    measureRetained();
    if (peakRetainedBytes > budget(settings, dataBytes)) {
      fail("writes made the snapshot keep more than snapshot-memory-limit");
    } else {
      scheduler.schedule(BUDGET_CHECK_MILLIS, this::checkBudget);
    }
  }

  private void measureRetained() {
    long retained = fields == null ? 0 : fields.retainedBytes();
    for (FrozenKeyspace view : views) {
      retained += view == null ? 0 : view.retainedBytes();
    }
    peakRetainedBytes = Math.max(peakRetainedBytes, retained);
  }

  /** The most overwritten data that it has been seen to keep alive. */
  public long peakRetainedBytes() {
    return peakRetainedBytes;
  }

  /** How much overwritten data a frozen view of this much data may keep alive. */
  public static long budget(Settings settings, long dataBytes) {
    long limit = settings.get(SNAPSHOT_MEMORY_LIMIT);
    return limit > 0 ? limit : dataBytes + DEFAULT_BUDGET_SLACK_BYTES;
  }

  void fail(String cause) {
    if (!ended) {
      cancel();
      destination.failed(cause);
    }
  }

  private void releaseViews() {
    for (FrozenKeyspace view : views) {
      if (view != null) {
        view.close();
      }
    }
    views.clear();
    writer.close();
    if (fields != null) {
      fields.close();
    }
  }
}
