package io.baton.protocol.runtime;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Optional;

/** Files. Every method may block, so a node that is serving calls them through a {@link Worker}. */
public interface Disk {
  /** Opens a file for reading, or gives nothing if it does not exist. */
  Optional<InputStream> open(Path file) throws IOException;

  /** Starts a temporary file that will take the place of {@code file}. */
  Replacement replace(Path file) throws IOException;

  /** A file being written. Until it is committed, a crash leaves the old file as it was. */
  interface Replacement {
    void write(byte[] bytes, int offset, int length) throws IOException;

    /** Makes the content durable, renames it into place, and makes the rename durable. */
    void commit() throws IOException;

    /** Removes the temporary file, if it was not committed. */
    void discard() throws IOException;
  }
}
