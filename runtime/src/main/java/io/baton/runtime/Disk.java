package io.baton.runtime;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Files. Every method may block, so a node that is serving calls them through a {@link Worker}. The
 * exceptions are writing to an {@link Appender}, and making and writing a {@link Scratch}, which
 * only hand bytes to the kernel.
 */
public interface Disk {
  /** Opens a file for reading, or gives nothing if it does not exist. */
  Optional<InputStream> open(Path file) throws IOException;

  /** The names in a directory, in order. There are none if it does not exist. */
  List<String> list(Path directory) throws IOException;

  /** The Unix time at which an existing file was last written. */
  long modifiedMillis(Path file) throws IOException;

  /** Starts a temporary file that will take the place of {@code file}. */
  Replacement replace(Path file) throws IOException;

  /** Replaces a small file at once. */
  default void save(Path file, byte[] content) throws IOException {
    Replacement replacement = replace(file);
    try {
      replacement.write(content, 0, content.length);
      replacement.commit();
    } finally {
      replacement.discard();
    }
  }

  /** Opens a file to add to it, and keeps others from doing so. A new file's name is durable. */
  Appender append(Path file) throws IOException;

  /** Makes a file without a name in a directory, so that not even a crash leaves it behind. */
  Scratch scratch(Path directory) throws IOException;

  /** Does nothing if there is no such file. */
  void delete(Path file) throws IOException;

  /** Makes a directory durably, unless it exists. */
  void createDirectory(Path directory) throws IOException;

  /** Another node is appending to the file. */
  final class InUseException extends IOException {
    public InUseException(Path file) {
      super(file + " is in use by another node");
    }
  }

  /**
   * A file that grows. A power cut may take any amount of what was not synced. One thread may sync
   * it while another writes.
   */
  interface Appender extends Closeable {
    long size() throws IOException;

    /** A failure may leave some of the bytes in the file. */
    void write(byte[] bytes, int offset, int length) throws IOException;

    void truncate(long size) throws IOException;

    void sync() throws IOException;
  }

  /** A file that is written, read once, and gone when it is closed. */
  interface Scratch extends Closeable {
    void write(byte[] bytes, int offset, int length) throws IOException;

    InputStream content() throws IOException;
  }

  /** A file being written. Until it is committed, a crash leaves the old file as it was. */
  interface Replacement {
    void write(byte[] bytes, int offset, int length) throws IOException;

    /** Makes the content durable, renames it into place, and makes the rename durable. */
    void commit() throws IOException;

    /** Removes the temporary file, if it was not committed. */
    void discard() throws IOException;
  }
}
