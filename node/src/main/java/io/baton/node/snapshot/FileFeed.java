package io.baton.node.snapshot;

import static java.util.Objects.requireNonNull;

import io.baton.node.host.Environment;
import io.baton.protocol.resp.ProtocolException;
import io.baton.runtime.Worker;
import io.baton.store.rdb.RdbException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Brings a file to the node's thread a chunk at a time, so that clients can be told to wait. The
 * worker reads ahead.
 */
public final class FileFeed {
  private static final int CHUNK_BYTES = 256 * 1024;
  private static final int CHUNKS_IN_FLIGHT = 4;

  private final Worker worker;
  private final Source source;
  private final Reader reader;
  private final Consumer<String> onFailed;

  /** Written by the worker, and read here only once it has reported. */
  private @Nullable InputStream input;

  private boolean ended;
  private boolean failed;

  /** Takes a file's bytes, and throws to refuse them. */
  public interface Reader {
    void read(byte[] chunk, int length) throws ProtocolException, RdbException;

    void ended() throws ProtocolException;
  }

  /** Opens the file on the worker's thread, or gives nothing if it does not exist. */
  public interface Source {
    Optional<InputStream> open() throws IOException;
  }

  /** For a file that the node cannot start without. */
  public FileFeed(Environment environment, Worker worker, Path file, Reader reader) {
    this(
        worker,
        () -> environment.disk().open(file),
        reader,
        cause -> environment.host().failed("cannot load " + file + ": " + cause));
  }

  public FileFeed(Worker worker, Source source, Reader reader, Consumer<String> onFailed) {
    this.worker = worker;
    this.source = source;
    this.reader = reader;
    this.onFailed = onFailed;
  }

  public void start(Runnable ifMissing) {
    submit(
        () -> input = source.open().orElse(null),
        () -> {
          if (input == null) {
            ifMissing.run();
          } else {
            Stream.generate(Chunk::new).limit(CHUNKS_IN_FLIGHT).forEach(Chunk::fetch);
          }
        });
  }

  private void end() {
    try {
      reader.ended();
    } catch (ProtocolException e) {
      fail(e.getMessage());
    }
  }

  private void closeThen(Runnable next) {
    ended = true;
    submit(() -> requireNonNull(input).close(), next);
  }

  private void submit(Worker.Work work, Runnable next) {
    worker.submit(work, next, e -> fail(e.toString()));
  }

  private void fail(@Nullable String cause) {
    ended = true;
    // The chunks that were read ahead may fail too.
    if (!failed) {
      failed = true;
      onFailed.accept(String.valueOf(cause));
    }
  }

  private final class Chunk {
    private final byte[] bytes = new byte[CHUNK_BYTES];
    private int length;

    void fetch() {
      submit(() -> length = requireNonNull(input).readNBytes(bytes, 0, CHUNK_BYTES), this::feed);
    }

    private void feed() {
      if (ended) {
        return;
      }
      try {
        reader.read(bytes, length);
      } catch (ProtocolException | RdbException e) {
        closeThen(() -> fail(e.getMessage()));
        return;
      }
      if (length < CHUNK_BYTES) {
        closeThen(FileFeed.this::end);
      } else {
        fetch();
      }
    }
  }
}
