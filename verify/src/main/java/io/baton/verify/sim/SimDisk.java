package io.baton.verify.sim;

import static io.baton.verify.sim.Timeline.MICROSECOND;
import static io.baton.verify.sim.Timeline.MILLISECOND;

import io.baton.protocol.runtime.Disk;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.random.RandomGenerator;

/** One machine's files, by name. Only what was committed outlives a crash. */
public final class SimDisk implements Disk {
  private final RandomGenerator random;
  private final Map<String, byte[]> files = new HashMap<>();
  private long delayMillis;
  private boolean full;

  SimDisk(RandomGenerator random) {
    this.random = random;
  }

  /** Makes every piece of background work take this much longer. */
  public void setDelay(long millis) {
    delayMillis = millis;
  }

  /** A full disk fails every write. */
  public void setFull(boolean full) {
    this.full = full;
  }

  public Optional<byte[]> read(String name) {
    return Optional.ofNullable(files.get(name)).map(byte[]::clone);
  }

  public void write(String name, byte[] content) {
    files.put(name, content.clone());
  }

  @Override
  public Optional<InputStream> open(Path file) {
    return read(nameOf(file)).map(ByteArrayInputStream::new);
  }

  @Override
  public Replacement replace(Path file) {
    var content = new ByteArrayOutputStream();
    return new Replacement() {
      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        requireSpace();
        content.write(bytes, offset, length);
      }

      @Override
      public void commit() throws IOException {
        requireSpace();
        files.put(nameOf(file), content.toByteArray());
      }

      @Override
      public void discard() {
        content.reset();
      }
    };
  }

  long latencyNanos() {
    // The odd slow write lets one of a node's files fall behind the other.
    long longest = (random.nextInt(8) == 0 ? 15 : 1) * MILLISECOND;
    return delayMillis * MILLISECOND + random.nextLong(50 * MICROSECOND, longest);
  }

  private void requireSpace() throws IOException {
    if (full) {
      throw new IOException("No space left on device");
    }
  }

  private static String nameOf(Path file) {
    return file.normalize().toString();
  }
}
