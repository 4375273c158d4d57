package io.baton.node.aof;

import io.baton.node.aof.Manifest.Part;
import io.baton.runtime.Disk;
import io.baton.store.shared.Spool;
import java.io.IOException;
import java.io.SyncFailedException;
import java.io.UncheckedIOException;

/** An open increment. The node's thread writes it, while the log's worker syncs and closes it. */
final class Increment {
  private final Part part;
  private final Disk.Appender file;
  private long wholeBytes;
  private boolean torn;

  /** The kernel may drop what it failed to sync, and report success the next time. */
  private boolean lostWrites;

  Increment(Part part, Disk.Appender file) throws IOException {
    this.part = part;
    this.file = file;
    this.wholeBytes = file.size();
  }

  Part part() {
    return part;
  }

  /** Takes the place of an earlier write that was not {@linkplain #confirm confirmed}. */
  void write(Spool content) throws IOException {
    if (torn) {
      file.truncate(wholeBytes);
    }
    torn = true;
    try {
      content.writeTo(this::append);
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  private void append(byte[] bytes, int offset, int length) {
    try {
      file.write(bytes, offset, length);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void confirm(long length) {
    wholeBytes += length;
    torn = false;
  }

  void sync() throws SyncFailedException {
    if (lostWrites) {
      throw new SyncFailedException("earlier writes did not reach the disk");
    }
    try {
      file.sync();
    } catch (IOException e) {
      lostWrites = true;
      throw new SyncFailedException(e.getMessage());
    }
  }

  void close() throws IOException {
    file.close();
  }
}
