package io.baton.node.aof;

import static java.util.Objects.requireNonNull;

import io.baton.node.Node;
import io.baton.node.aof.Manifest.Part;
import io.baton.node.persistence.DataFileWriter;
import io.baton.node.persistence.Snapshot;
import io.baton.protocol.runtime.Worker;
import io.baton.store.ByteSink;
import java.io.IOException;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** One attempt to replace the append-only file by a snapshot and the writes that follow it. */
final class LogRewrite implements Snapshot.Destination {
  private final Node node;
  private final LogFiles files;
  private final Worker logWorker;

  /** A worker of its own, so that no write waits behind the snapshot. */
  private final Worker baseWorker;

  private final Snapshot snapshot;
  private final LongConsumer onDone;
  private final Consumer<String> onFailed;

  /** Set by the log's worker, and read only once it has reported. */
  private @Nullable Part base;

  private @Nullable DataFileWriter baseWriter;
  private long baseBytes;
  private boolean ended;

  /** Freezes the data now. {@code onDone} is told the size of the new base. */
  LogRewrite(Node node, Worker baseWorker, LongConsumer onDone, Consumer<String> onFailed) {
    this.node = node;
    this.files = node.appendOnlyFile().files();
    this.logWorker = node.appendOnlyFile().worker();
    this.baseWorker = baseWorker;
    this.onDone = onDone;
    this.onFailed = onFailed;
    this.snapshot = new Snapshot(node, baseWorker, this);
  }

  /** Sends the writes from now on to a new increment, which may continue the present files. */
  void start(boolean continues) {
    submit(() -> base = continues ? files.beginIncrement() : files.startOver(), this::writeBase);
  }

  void cancel() {
    ended = true;
    snapshot.cancel();
    if (baseWriter != null) {
      baseWorker.submit(baseWriter::discard, () -> {}, this::cannotTidy);
    }
  }

  @Override
  public void store(ByteSink chunk, boolean last) throws IOException {
    requireNonNull(baseWriter).write(chunk, last);
  }

  @Override
  public void send(ByteSink chunk) {
    baseBytes += chunk.size();
  }

  @Override
  public void finished() {
    submit(() -> files.rebase(requireNonNull(base)), this::rebased);
  }

  @Override
  public void failed(String cause) {
    if (!ended) {
      cancel();
      onFailed.accept(cause);
    }
  }

  private void writeBase() {
    baseWriter = new DataFileWriter(node.environment().disk(), files.fileOf(requireNonNull(base)));
    snapshot.resume();
  }

  private void rebased() {
    ended = true;
    logWorker.submit(files::deleteObsolete, () -> {}, this::cannotTidy);
    onDone.accept(baseBytes);
  }

  private void submit(Worker.Work work, Runnable next) {
    Runnable unlessEnded =
        () -> {
          if (!ended) {
            next.run();
          }
        };
    logWorker.submit(work, unlessEnded, e -> failed(String.valueOf(e.getMessage())));
  }

  private void cannotTidy(IOException cause) {
    node.log().warn("Cannot remove an unused part of the append-only file: {}", cause.getMessage());
  }
}
