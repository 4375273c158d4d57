package io.baton.node.snapshot;

import io.baton.runtime.Disk;
import io.baton.store.bytes.ByteSink;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** One attempt to replace a file by a snapshot. Only a worker calls it. */
public final class DataFileWriter {
  private final Disk disk;
  private final Path file;
  private Disk.@Nullable Replacement replacement;

  /** Chunks may be queued behind one that failed, and must not commit a file with a hole. */
  private boolean broken;

  public DataFileWriter(Disk disk, Path file) {
    this.disk = disk;
    this.file = file;
  }

  public void write(ByteSink chunk, boolean last) throws IOException {
    if (broken) {
      throw new IOException("an earlier write failed");
    }
    broken = true;
    if (replacement == null) {
      replacement = disk.replace(file);
    }
    replacement.write(chunk.array(), 0, chunk.size());
    if (last) {
      replacement.commit();
    }
    broken = false;
  }

  public void discard() throws IOException {
    if (replacement != null) {
      replacement.discard();
    }
  }
}
