package io.baton.node.persistence;

import static java.util.Objects.requireNonNull;

import io.baton.node.Node;
import io.baton.protocol.runtime.Worker;
import io.baton.store.rdb.RdbException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Loads the data file at start-up, a chunk at a time, so that clients can be told to wait. */
public final class DataFileReader {
  private static final int CHUNK_BYTES = 1024 * 1024;

  private final Node node;
  private final Worker worker;
  private final Path file;
  private final Load load;
  private final Consumer<Load> onLoaded;

  /** Written by the worker, and read here only once it has reported. */
  private @Nullable InputStream input;

  private byte[] chunk = {};

  /** Calls back with a whole load, which is empty if there is no file, or fails the host. */
  public DataFileReader(Node node, Consumer<Load> onLoaded) {
    this.node = node;
    this.worker = node.saver().worker();
    this.file = node.saver().file();
    this.load = new Load(node);
    this.onLoaded = onLoaded;
  }

  public void start() {
    submit(() -> input = node.environment().disk().open(file).orElse(null), this::opened);
  }

  private void opened() {
    if (input == null) {
      onLoaded.accept(load);
    } else {
      readChunk();
    }
  }

  private void readChunk() {
    submit(() -> chunk = requireNonNull(input).readNBytes(CHUNK_BYTES), this::feedChunk);
  }

  private void feedChunk() {
    try {
      if (chunk.length == 0) {
        throw new RdbException("the file is cut short");
      }
      load.feed(chunk, 0, chunk.length);
    } catch (RdbException e) {
      closeThen(() -> fail(e.getMessage()));
      return;
    }
    if (load.isWhole()) {
      closeThen(() -> onLoaded.accept(load));
    } else {
      readChunk();
    }
  }

  private void closeThen(Runnable next) {
    submit(() -> requireNonNull(input).close(), next);
  }

  private void submit(Worker.Work work, Runnable next) {
    worker.submit(work, next, (IOException e) -> fail(e.toString()));
  }

  private void fail(@Nullable String cause) {
    node.environment().host().failed("cannot load " + file + ": " + cause);
  }
}
