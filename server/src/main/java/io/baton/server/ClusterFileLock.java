package io.baton.server;

import java.io.Closeable;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Keeps two nodes from taking one identity. The lock is on a file of its own, because the cluster
 * file is replaced at every save. The operating system releases it if the process dies.
 */
final class ClusterFileLock implements Closeable {
  private final Path path;
  private final FileOutputStream holder;

  private ClusterFileLock(Path path, FileOutputStream holder) {
    this.path = path;
    this.holder = holder;
  }

  static ClusterFileLock acquire(Path clusterFile) throws ServerException {
    Path path = Path.of(clusterFile + ".lock");
    try {
      var holder = new FileOutputStream(path.toFile(), /* append= */ true);
      // A node that was just stopping may have deleted the file between the open and the lock.
      if (tryLock(holder) && Files.exists(path)) {
        return new ClusterFileLock(path, holder);
      }
      holder.close();
    } catch (IOException e) {
      throw new ServerException("cannot lock the cluster file: " + e.getMessage(), e);
    }
    throw new ServerException(
        "another node is using " + clusterFile + "; give each its own dir or cluster-config-file");
  }

  private static boolean tryLock(FileOutputStream holder) throws IOException {
    try {
      return holder.getChannel().tryLock() != null;
    } catch (OverlappingFileLockException e) {
      return false;
    }
  }

  @Override
  public void close() throws IOException {
    try (holder) {
      Files.deleteIfExists(path);
    }
  }
}
