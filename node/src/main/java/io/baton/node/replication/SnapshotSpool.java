package io.baton.node.replication;

import static java.util.Objects.requireNonNull;

import io.baton.node.host.Environment;
import io.baton.node.snapshot.Snapshot;
import io.baton.runtime.Disk;
import io.baton.runtime.Worker;
import io.baton.store.bytes.ByteSink;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Takes a snapshot through a scratch file, for replicas that must be told its length before its
 * first byte.
 */
final class SnapshotSpool implements Snapshot.Destination {
  private static final int CHUNK_BYTES = 256 * 1024;

  private final Environment environment;
  private final Path directory;
  private final Worker worker;
  private final FullSync sync;
  private final byte[] chunk = new byte[CHUNK_BYTES];

  /** Written by the worker, and read here only once it has reported. */
  private Disk.@Nullable Scratch file;

  private @Nullable InputStream content;
  private long fileBytes;
  private int chunkBytes;

  private boolean mayRead;

  SnapshotSpool(Environment environment, Path directory, Worker worker, FullSync sync) {
    this.environment = environment;
    this.directory = directory;
    this.worker = worker;
    this.sync = sync;
  }

  @Override
  public void store(ByteSink bytes, boolean last) throws IOException {
    if (file == null) {
      file = environment.disk().scratch(directory);
    }
    file.write(bytes.array(), 0, bytes.size());
    fileBytes += bytes.size();
    if (last) {
      content = file.content();
    }
  }

  @Override
  public void finished() {
    sync.sendLength(fileBytes);
    mayRead = true;
    resume();
  }

  @Override
  public void failed(String cause) {
    sync.failed(cause);
  }

  /** Sends more of the file, if it is whole and the replicas have room. */
  void resume() {
    if (mayRead && sync.isRunning() && sync.hasRoom()) {
      mayRead = false;
      worker.submit(
          () -> chunkBytes = requireNonNull(content).readNBytes(chunk, 0, CHUNK_BYTES),
          this::sendChunk,
          e -> failed(e.toString()));
    }
  }

  void close() {
    worker.submit(
        () -> {
          if (file != null) {
            file.close();
          }
        },
        () -> {},
        e -> environment.log().warn("Cannot close a scratch file: {}", e.toString()));
  }

  private void sendChunk() {
    sync.send(chunk, chunkBytes);
    if (chunkBytes < CHUNK_BYTES) {
      sync.finished();
    } else {
      mayRead = true;
      resume();
    }
  }
}
