package io.baton.server;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.nio.file.attribute.PosixFilePermissions.asFileAttribute;

import io.baton.runtime.Disk;
import java.io.BufferedInputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The machine's files. A replacement is written beside its target and locked meanwhile, so one that
 * nobody has locked was left by a crash. The streams are java.io's, whose failures name the cause.
 * New files are for their owner alone.
 */
final class LocalDisk implements Disk {
  private static final FileAttribute<?> OWNERS_FILE =
      asFileAttribute(PosixFilePermissions.fromString("rw-------"));
  private static final FileAttribute<?> OWNERS_DIRECTORY =
      asFileAttribute(PosixFilePermissions.fromString("rwx------"));
  private static final Set<PosixFilePermission> OTHERS =
      PosixFilePermissions.fromString("------rwx");

  private final Set<Path> swept = new HashSet<>();

  @Override
  public Optional<InputStream> open(Path file) throws IOException {
    return Files.notExists(file)
        ? Optional.empty()
        : Optional.of(new BufferedInputStream(new FileInputStream(file.toFile())));
  }

  @Override
  public List<String> list(Path directory) throws IOException {
    if (Files.notExists(directory)) {
      return List.of();
    }
    try (Stream<Path> files = Files.list(directory)) {
      return files.map(file -> file.getFileName().toString()).sorted().toList();
    }
  }

  @Override
  public long modifiedMillis(Path file) throws IOException {
    return Files.getLastModifiedTime(file).toMillis();
  }

  @Override
  public Replacement replace(Path file) throws IOException {
    sweepOnce(file);
    String unique = HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
    return new TemporaryFile(Path.of(file + "." + unique + ".tmp"), file);
  }

  @Override
  public Appender append(Path file) throws IOException {
    if (Files.notExists(file)) {
      create(file);
    }
    var growing = new GrowingFile(new FileOutputStream(file.toFile(), true));
    try {
      growing.lock(file);
      keepPermissions(file, file);
      syncDirectoryOf(file);
      return growing;
    } catch (IOException e) {
      growing.close();
      throw e;
    }
  }

  @Override
  public Scratch scratch(Path directory) throws IOException {
    Path file = Files.createTempFile(directory.toAbsolutePath(), "scratch", ".tmp", OWNERS_FILE);
    try {
      return new NamelessFile(FileChannel.open(file, READ, WRITE));
    } finally {
      Files.delete(file);
    }
  }

  @Override
  public void delete(Path file) throws IOException {
    Files.deleteIfExists(file);
  }

  @Override
  public void createDirectory(Path directory) throws IOException {
    Files.createDirectories(directory, OWNERS_DIRECTORY);
    syncDirectoryOf(directory);
  }

  /** The mode is set as the file is made: whoever opened it before a change would keep reading. */
  private static void create(Path file) throws IOException {
    Files.createFile(file, OWNERS_FILE);
  }

  /** An operator may let a group read a file, as for backups. Nobody else ever may. */
  private static void keepPermissions(Path from, Path to) throws IOException {
    Set<PosixFilePermission> kept = new HashSet<>(Files.getPosixFilePermissions(from));
    kept.removeAll(OTHERS);
    if (!kept.equals(Files.getPosixFilePermissions(to))) {
      Files.setPosixFilePermissions(to, kept);
    }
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
      create(path);
      out = new FileOutputStream(path.toFile());
      try {
        out.getChannel().lock();
        if (Files.exists(target)) {
          keepPermissions(target, path);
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

  private record NamelessFile(FileChannel channel) implements Scratch {
    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      Channels.newOutputStream(channel).write(bytes, offset, length);
    }

    @Override
    public InputStream content() throws IOException {
      return Channels.newInputStream(channel.position(0));
    }

    @Override
    public void close() throws IOException {
      channel.close();
    }
  }

  private record GrowingFile(FileOutputStream out) implements Appender {
    void lock(Path file) throws IOException {
      try {
        if (out.getChannel().tryLock() == null) {
          throw new InUseException(file);
        }
      } catch (OverlappingFileLockException _) {
        throw new InUseException(file);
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
