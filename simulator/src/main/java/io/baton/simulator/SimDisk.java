package io.baton.simulator;

import static io.baton.simulator.Timeline.MICROSECOND;
import static io.baton.simulator.Timeline.MILLISECOND;
import static java.util.Objects.requireNonNullElse;

import io.baton.runtime.Clock;
import io.baton.runtime.Disk;
import io.baton.runtime.Worker;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.random.RandomGenerator;

/** One machine's files, by name. Only what was committed or synced outlives a power cut. */
public final class SimDisk implements Disk {
  private final RandomGenerator random;
  private final Clock clock;
  private final Map<String, byte[]> files = new HashMap<>();
  private final Map<String, GrowingFile> growing = new TreeMap<>();
  private final Map<String, Long> modified = new HashMap<>();
  private int life;
  private long delayMillis;
  private long operationsLeft = Long.MAX_VALUE;
  private boolean syncFails;
  private boolean full;

  public SimDisk(RandomGenerator random, Clock clock) {
    this.random = random;
    this.clock = clock;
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
    return Optional.ofNullable(growing.get(name))
        .map(file -> file.bytes.toByteArray())
        .or(() -> Optional.ofNullable(files.get(name)).map(byte[]::clone));
  }

  public Set<String> names() {
    Set<String> names = new TreeSet<>(files.keySet());
    names.addAll(growing.keySet());
    return names;
  }

  /** Makes the next fsync of a growing file fail, and lose what it should have saved. */
  public void failNextSync() {
    syncFails = true;
  }

  public void write(String name, byte[] content) {
    growing.remove(name);
    files.put(name, content.clone());
    modified.put(name, clock.wallMillis());
  }

  public void remove(String name) {
    files.remove(name);
    growing.remove(name);
  }

  @Override
  public List<String> list(Path directory) {
    String prefix = nameOf(directory) + "/";
    return names().stream()
        .filter(name -> name.startsWith(prefix))
        .map(name -> name.substring(prefix.length()))
        .toList();
  }

  @Override
  public long modifiedMillis(Path file) {
    return modified.getOrDefault(nameOf(file), 0L);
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
        requireProcess();
        requireSpace();
        SimDisk.this.write(nameOf(file), content.toByteArray());
      }

      @Override
      public void discard() {
        content.reset();
      }
    };
  }

  @Override
  public Appender append(Path file) {
    String name = nameOf(file);
    return new Handle(
        name,
        growing.computeIfAbsent(
            name, _ -> new GrowingFile(requireNonNullElse(files.remove(name), new byte[0]))));
  }

  @Override
  public Scratch scratch(Path directory) {
    var content = new ByteArrayOutputStream();
    return new Scratch() {
      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        requireSpace();
        content.write(bytes, offset, length);
      }

      @Override
      public InputStream content() {
        return new ByteArrayInputStream(content.toByteArray());
      }

      @Override
      public void close() {
        content.reset();
      }
    };
  }

  @Override
  public void delete(Path file) throws IOException {
    requireProcess();
    remove(nameOf(file));
  }

  @Override
  public void createDirectory(Path directory) {}

  /** Runs the work that a crash interrupts, up to a random one of its operations. */
  void interrupt(Worker.Work work) {
    if (growing.isEmpty()) {
      return; // Other files change all at once.
    }
    operationsLeft = random.nextInt(4);
    try {
      work.run();
    } catch (IOException expected) {
      // This is where the process ended.
    } finally {
      operationsLeft = Long.MAX_VALUE;
    }
  }

  /** A task of the process may still be running, but its files take nothing more. */
  public void closeFiles() {
    life++;
  }

  /** Drops or tears what was not synced. */
  public void losePower() {
    growing.values().forEach(GrowingFile::losePower);
  }

  long latencyNanos() {
    // The odd slow write lets one of a node's files fall behind the other.
    long longest = (random.nextInt(8) == 0 ? 15 : 1) * MILLISECOND;
    return delayMillis * MILLISECOND + random.nextLong(50 * MICROSECOND, longest);
  }

  private void requireProcess() throws IOException {
    if (operationsLeft-- <= 0) {
      throw new IOException("the process has ended");
    }
  }

  private void requireSpace() throws IOException {
    if (full) {
      throw new IOException("No space left on device");
    }
  }

  private static String nameOf(Path file) {
    return file.normalize().toString();
  }

  /** One process's hold on a growing file. */
  private final class Handle implements Appender {
    private final String name;
    private final GrowingFile file;
    private final int openedIn = life;
    private boolean closed;

    Handle(String name, GrowingFile file) {
      this.name = name;
      this.file = file;
    }

    @Override
    public long size() {
      return file.bytes.size();
    }

    @Override
    public void write(byte[] source, int offset, int length) throws IOException {
      requireOpen();
      modified.put(name, clock.wallMillis());
      file.write(source, offset, length);
    }

    @Override
    public void truncate(long size) throws IOException {
      requireOpen();
      file.truncate(size);
    }

    @Override
    public void sync() throws IOException {
      requireOpen();
      file.sync();
    }

    @Override
    public void close() {
      closed = true;
    }

    private void requireOpen() throws IOException {
      if (closed || openedIn != life) {
        throw new IOException("the file is closed");
      }
    }
  }

  private final class GrowingFile {
    private final Content bytes = new Content();
    private int synced;

    GrowingFile(byte[] content) {
      bytes.writeBytes(content);
      synced = content.length;
    }

    void write(byte[] source, int offset, int length) throws IOException {
      requireProcess();
      bytes.write(source, offset, full && length > 0 ? random.nextInt(length) : length);
      requireSpace();
    }

    void truncate(long size) {
      bytes.truncate((int) size);
      synced = Math.min(synced, bytes.size());
    }

    void sync() throws IOException {
      requireProcess();
      if (syncFails) {
        syncFails = false;
        losePower();
        throw new IOException("Input/output error");
      }
      synced = bytes.size();
    }

    /** A file system may have recorded the new size, and not the bytes. */
    void losePower() {
      int size = bytes.size();
      if (size > synced) {
        truncate(random.nextBoolean() ? synced : random.nextInt(synced, size + 1));
        bytes.writeBytes(new byte[random.nextBoolean() ? 0 : size - bytes.size()]);
        synced = bytes.size();
      }
    }
  }

  private static final class Content extends ByteArrayOutputStream {
    void truncate(int size) {
      count = Math.min(count, size);
    }
  }
}
