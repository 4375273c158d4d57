package io.baton.node.snapshot;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.runtime.Disk;
import io.baton.store.Keyspace;
import io.baton.store.bytes.Bytes;
import io.baton.store.rdb.RdbException;
import io.baton.store.rdb.RdbReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;

/** Reads when a snapshot was taken from its first fields, which a copy of the file keeps. */
public final class SnapshotTime implements RdbReader.Target {
  private static final int HEADER_BYTES = 4096;

  private long millis;
  private long seconds;

  private SnapshotTime() {}

  /** The Unix time in milliseconds, or 0 if the file is missing or no snapshot. It blocks. */
  public static long of(Disk disk, Path file) throws IOException {
    var time = new SnapshotTime();
    try (InputStream input = disk.open(file).orElse(InputStream.nullInputStream())) {
      byte[] header = input.readNBytes(HEADER_BYTES);
      new RdbReader(time).feed(header, 0, header.length);
    } catch (RdbException | NumberFormatException e) {
      // The fields have ended. Whoever loads the file finds any damage.
    }
    if (time.millis > 0 || time.seconds == 0) {
      return time.millis;
    }
    return Math.min(disk.modifiedMillis(file), time.seconds * 1000 + 999);
  }

  @Override
  public void aux(String name, Bytes value) {
    if (name.equals(SnapshotFields.MILLIS)) {
      millis = Long.parseLong(new String(value.toArray(), US_ASCII));
    } else if (name.equals(SnapshotFields.SECONDS)) {
      seconds = Long.parseLong(new String(value.toArray(), US_ASCII));
    }
  }

  @Override
  public Keyspace database(int index) throws RdbException {
    throw new RdbException("the keys begin");
  }

  @Override
  public int slotOf(byte[] bytes, int from, int length) {
    return 0;
  }
}
