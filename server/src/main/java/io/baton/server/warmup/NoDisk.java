package io.baton.server.warmup;

import io.baton.runtime.Disk;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A disk that has no files, and throws away what is written. */
final class NoDisk implements Disk {
  @Override
  public Optional<InputStream> open(Path file) {
    return Optional.empty();
  }

  @Override
  public List<String> list(Path directory) {
    return List.of();
  }

  @Override
  public long modifiedMillis(Path file) throws IOException {
    throw new NoSuchFileException(file.toString());
  }

  @Override
  public Replacement replace(Path file) {
    return new Replacement() {
      @Override
      public void write(byte[] bytes, int offset, int length) {}

      @Override
      public void commit() {}

      @Override
      public void discard() {}
    };
  }

  @Override
  public Appender append(Path file) throws IOException {
    throw new IOException("a rehearsal keeps no append-only file");
  }

  @Override
  public Scratch scratch(Path directory) throws IOException {
    throw new IOException("a rehearsal loads nothing from disk");
  }

  @Override
  public void delete(Path file) {}

  @Override
  public void createDirectory(Path directory) {}
}
