package io.baton.node.persistence;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.node.host.Environment;
import io.baton.node.host.NodePoint;
import io.baton.runtime.Worker;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A cluster or group file. It has a worker of its own, so it never waits behind a data save. */
public final class StateFile {
  private static final long RETRY_MILLIS = 1000;

  private final Environment environment;
  private final Worker worker;
  private final Supplier<Path> file;

  public StateFile(Path file, Environment environment) {
    this(() -> file, environment);
  }

  /** For a file whose place depends on directives that may change. */
  public StateFile(Supplier<Path> file, Environment environment) {
    this.environment = environment;
    this.worker = environment.workers().get();
    this.file = file;
  }

  public Path file() {
    return file.get();
  }

  /** Blocks, so it is for start-up only. Gives null if there is no file. */
  public @Nullable String read() throws IOException {
    try (InputStream input = environment.disk().open(file()).orElse(null)) {
      return input == null ? null : new String(input.readAllBytes(), UTF_8);
    }
  }

  /** Tries until it succeeds. The node serves meanwhile; only what needs the file waits. */
  public void write(String text, Runnable whenDurable) {
    Path path = file();
    worker.submit(
        () -> environment.disk().save(path, text.getBytes(UTF_8)),
        whenDurable,
        e -> {
          environment.log().warn("Cannot save {}, trying again: {}", path, e.toString());
          environment.host().reached(NodePoint.STATE_FILE_SAVE_FAILED);
          environment.scheduler().schedule(RETRY_MILLIS, () -> write(text, whenDurable));
        });
  }
}
