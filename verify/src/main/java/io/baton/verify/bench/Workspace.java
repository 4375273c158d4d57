package io.baton.verify.bench;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** The directory of one run. It and the run's processes go when the run ends, or on Ctrl-C. */
final class Workspace implements AutoCloseable {
  private final Path dir;
  private boolean settled;

  Workspace(Path dir) {
    this.dir = dir;
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
  }

  Path dir() {
    return dir;
  }

  /** Leaves the directory in place, for the logs of a run that failed. False after Ctrl-C. */
  synchronized boolean keep() {
    boolean exists = !settled;
    settled = true;
    return exists;
  }

  @Override
  public synchronized void close() {
    if (settled) {
      return;
    }
    settled = true;
    for (ProcessHandle child : ProcessHandle.current().children().toList()) {
      child.destroyForcibly();
      child.onExit().join();
    }
    try (Stream<Path> files = Files.walk(dir)) {
      files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
