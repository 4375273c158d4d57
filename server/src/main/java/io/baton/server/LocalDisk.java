package io.baton.server;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.baton.protocol.runtime.Disk;
import java.io.BufferedInputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;

/**
 * The machine's files. A replacement is written beside its target and locked meanwhile, so one that
 * nobody has locked was left by a crash. The streams are java.io's, whose failures name the cause.
 */
final class LocalDisk implements Disk {
  private final Set<Path> swept = new HashSet<>();

  @Override
  public Optional<InputStream> open(Path file) throws IOException {
    return Files.notExists(file)
        ? Optional.empty()
        : Optional.of(new BufferedInputStream(new FileInputStream(file.toFile())));
  }

  @Override
  public Replacement replace(Path file) throws IOException {
    sweepOnce(file);
    String unique = HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
    return new TemporaryFile(Path.of(file + "." + unique + ".tmp"), file);
  }

  @Override
  public Appender append(Path file) throws IOException {
    var growing = new GrowingFile(new FileOutputStream(file.toFile(), true));
    try {
      growing.lock(file);
      syncDirectoryOf(file);
      return growing;
    } catch (IOException e) {
      growing.close();
      throw e;
    }
  }

  @Override
  public void delete(Path file) throws IOException {
    Files.deleteIfExists(file);
  }

  @Override
  public void createDirectory(Path directory) throws IOException {
    Files.createDirectories(directory);
    syncDirectoryOf(directory);
  }

  private static void syncDirectoryOf(Path file) throws IOException {
    try (var directory = FileChannel.open(directoryOf(file))) {
      directory.force(true);
    }
  }

  private synchronized void sweepOnce(Path file) {
    if (!swept.add(file)) {
      return;
    }
    var temporary = Pattern.compile(Pattern.quote(file.getFileName() + ".") + "[0-9a-f]{16}\\.tmp");
    try (DirectoryStream<Path> siblings = Files.newDirectoryStream(directoryOf(file))) {
      for (Path sibling : siblings) {
        if (temporary.matcher(sibling.getFileName().toString()).matches()) {
          deleteIfAbandoned(sibling);
        }
      }
    } catch (IOException e) {
      // Leftovers only waste space. If the directory is unusable, the write that follows says why.
    }
  }

  private static void deleteIfAbandoned(Path temporary) throws IOException {
    try (var channel = FileChannel.open(temporary, WRITE)) {
      if (channel.tryLock() != null) {
        Files.delete(temporary);
      }
    } catch (OverlappingFileLockException e) {
      // Another node in this JVM is writing it.
    }
  }

  private static Path directoryOf(Path file) {
    return Objects.requireNonNull(file.toAbsolutePath().getParent());
  }

  private static final class TemporaryFile implements Replacement {
    private final Path path;
    private final Path target;
    private final FileOutputStream out;

    TemporaryFile(Path path, Path target) throws IOException {
      this.path = path;
      this.target = target;
      out = new FileOutputStream(path.toFile());
      try {
        out.getChannel().lock();
        if (Files.exists(target)) {
          // The file may hold secrets that its owner has kept from others.
          Files.setPosixFilePermissions(path, Files.getPosixFilePermissions(target));
        }
      } catch (IOException e) {
        discard();
        throw e;
      }
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      out.write(bytes, offset, length);
    }

    @Override
    public void commit() throws IOException {
      try (out) {
        out.getChannel().force(true);
        Files.move(path, target, ATOMIC_MOVE);
      }
      syncDirectoryOf(target);
    }

    @Override
    public void discard() throws IOException {
      try (out) {
        Files.deleteIfExists(path);
      }
    }
  }

  private record GrowingFile(FileOutputStream out) implements Appender {
    void lock(Path file) throws IOException {
      try {
        if (out.getChannel().tryLock() == null) {
          throw new IOException(file + " is in use by another process");
        }
      } catch (OverlappingFileLockException e) {
        throw new IOException(file + " is in use by another node", e);
      }
    }

    @Override
    public long size() throws IOException {
      return out.getChannel().size();
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      out.write(bytes, offset, length);
    }

    @Override
    public void truncate(long size) throws IOException {
      out.getChannel().truncate(size);
    }

    @Override
    public void sync() throws IOException {
      out.getChannel().force(false);
    }

    @Override
    public void close() throws IOException {
      out.close();
    }
  }
}
