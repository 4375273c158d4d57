package io.baton.net;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;

/** Creates files and directories that only their owner can use, whatever the umask is. */
public final class PrivateFiles {
  private static final Set<PosixFilePermission> FILE = PosixFilePermissions.fromString("rw-------");
  private static final Set<PosixFilePermission> DIRECTORY =
      PosixFilePermissions.fromString("rwx------");

  private PrivateFiles() {}

  /** Creates what is missing of the path, durably. Directories that exist stay as they are. */
  public static Path createDirectories(Path directory) throws IOException {
    if (!Files.isDirectory(directory)) {
      createDirectories(parentOf(directory));
      Files.createDirectories(directory, PosixFilePermissions.asFileAttribute(DIRECTORY));
      syncDirectory(parentOf(directory));
    }
    return directory;
  }

  /** Closes a directory that something else has created to all but its owner. */
  public static void restrict(Path directory) throws IOException {
    Files.setPosixFilePermissions(directory, DIRECTORY);
  }

  /** Opens a new file for writing. It must not exist. */
  public static FileChannel create(Path file) throws IOException {
    return FileChannel.open(
        file, Set.of(CREATE_NEW, WRITE), PosixFilePermissions.asFileAttribute(FILE));
  }

  /** Creates or replaces a file. After a crash it is whole, and after this returns it is new. */
  public static void replace(Path file, byte[] content) throws IOException {
    Path temporary = file.resolveSibling(file.getFileName() + ".tmp");
    Files.deleteIfExists(temporary);
    try (FileChannel out = create(temporary)) {
      for (ByteBuffer rest = ByteBuffer.wrap(content); rest.hasRemaining(); ) {
        out.write(rest);
      }
      out.force(true);
    }
    Files.move(temporary, file, ATOMIC_MOVE);
    syncDirectory(parentOf(file));
  }

  /** Makes the names in a directory outlast a power failure. */
  public static void syncDirectory(Path directory) throws IOException {
    try (FileChannel names = FileChannel.open(directory)) {
      names.force(true);
    }
  }

  private static Path parentOf(Path path) {
    return requireNonNull(path.toAbsolutePath().getParent());
  }
}
