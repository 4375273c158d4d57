package io.baton.net;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What some files hold. When asked for it, it reads them again if they have changed. */
final class RenewedFiles<T> implements Supplier<T> {
  private final List<Path> files;
  private final Reader<T> reader;
  private final Consumer<String> onUnsound;
  private List<Stamp> stamps;
  private T content;

  interface Reader<T> {
    T read() throws IOException;
  }

  /** Kubernetes renews a file by pointing a link at another. */
  private record Stamp(FileTime modified, long size, @Nullable Object identity) {}

  /**
   * @param onUnsound hears why changed files cannot be used. What they held before then stays
   */
  RenewedFiles(List<Path> files, Reader<T> reader, Consumer<String> onUnsound) throws IOException {
    this.files = files;
    this.reader = reader;
    this.onUnsound = onUnsound;
    this.stamps = stampsOf(files);
    this.content = reader.read();
  }

  @Override
  public synchronized T get() {
    List<Stamp> now = stampsOf(files);
    if (!now.equals(stamps)) {
      stamps = now;
      try {
        content = reader.read();
      } catch (IOException e) {
        onUnsound.accept(String.valueOf(e.getMessage()));
      }
    }
    return content;
  }

  /** None if a file is missing, which the reader then explains. */
  private static List<Stamp> stampsOf(List<Path> files) {
    List<Stamp> stamps = new ArrayList<>();
    try {
      for (Path file : files) {
        var attributes = Files.readAttributes(file, BasicFileAttributes.class);
        stamps.add(
            new Stamp(attributes.lastModifiedTime(), attributes.size(), attributes.fileKey()));
      }
      return stamps;
    } catch (IOException e) {
      return List.of();
    }
  }
}
