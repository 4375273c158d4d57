package io.baton.verify.bench;

import io.baton.net.FileTrees;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;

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
    try {
      FileTrees.delete(dir);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
