package io.baton.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.runtime.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalDiskTest {
  @TempDir Path dir;

  @Test
  void fileChangesOnlyOnCommit() throws IOException {
    Path file = Files.writeString(dir.resolve("data"), "old");
    var disk = new LocalDisk();
    Disk.Replacement kept = disk.replace(file);
    Disk.Replacement dropped = disk.replace(file);
    kept.write(new byte[] {'a', 'b', 'c'}, 1, 2);
    dropped.write(new byte[] {'x'}, 0, 1);
    assertThat(file).hasContent("old");

    kept.commit();
    kept.discard();
    dropped.discard();

    assertThat(disk.open(file).orElseThrow()).hasContent("bc");
    assertThat(dir.toFile().list()).containsExactly("data");
    assertThat(disk.open(dir.resolve("absent"))).isEmpty();
  }

  @Test
  void newFilesAreForTheirOwnerAloneAndOldOnesNotForEveryone() throws IOException {
    var disk = new LocalDisk();
    Path parts = dir.resolve("parts");
    Path old = Files.createFile(dir.resolve("old"));
    Path oldLog = Files.createFile(dir.resolve("old-log"));
    for (Path file : List.of(old, oldLog)) {
      Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r--r--"));
    }

    disk.createDirectory(parts);
    disk.save(parts.resolve("base"), new byte[1]);
    disk.append(parts.resolve("log")).close();
    disk.save(old, new byte[1]);
    disk.append(oldLog).close();

    assertThat(mode(parts)).isEqualTo("rwx------");
    assertThat(disk.list(parts)).containsExactly("base", "log");
    assertThat(mode(parts.resolve("base"))).isEqualTo("rw-------");
    assertThat(mode(parts.resolve("log"))).isEqualTo("rw-------");
    assertThat(mode(old)).isEqualTo("rw-r-----");
    assertThat(mode(oldLog)).isEqualTo("rw-r-----");
  }

  private static String mode(Path file) throws IOException {
    return PosixFilePermissions.toString(Files.getPosixFilePermissions(file));
  }

  @Test
  void leftoversOfACrashAreRemovedButNotAnotherNodesWorkOrAUsersFiles() throws IOException {
    Path file = dir.resolve("data");
    Disk.Replacement othersWork = new LocalDisk().replace(file);
    Files.createFile(dir.resolve("data.0123456789abcdef.tmp"));
    Files.createFile(dir.resolve("data.backup.tmp"));

    new LocalDisk().replace(file).commit();
    othersWork.commit();

    assertThat(dir.toFile().list()).containsExactlyInAnyOrder("data", "data.backup.tmp");
  }
}
