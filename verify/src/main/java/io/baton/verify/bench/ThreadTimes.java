package io.baton.verify.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNullElse;

import io.baton.cli.local.NodeProcess;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.NavigableMap;
import java.util.TreeMap;

/** How long one thread has run, and waited for a core, at moments during a measurement. */
final class ThreadTimes implements Closeable {
  record Reading(long runNanos, long waitNanos) {}

  private final FileChannel schedstat;
  private final ByteBuffer text = ByteBuffer.allocate(128);
  private final NavigableMap<Long, Reading> readings = new TreeMap<>();

  private ThreadTimes(Path thread) throws IOException {
    schedstat = FileChannel.open(thread.resolve("schedstat"));
  }

  static ThreadTimes ofThisThread() throws IOException {
    return new ThreadTimes(Path.of("/proc/thread-self"));
  }

  /** Of the thread that runs a server's commands. */
  static ThreadTimes ofLoop(NodeProcess node) throws IOException {
    Path threads = Path.of("/proc", "" + node.pid(), "task");
    try (var all = Files.newDirectoryStream(threads)) {
      for (Path thread : all) {
        if (isBatonLoop(thread)) {
          return new ThreadTimes(thread);
        }
      }
    }
    return new ThreadTimes(threads.resolve("" + node.pid()));
  }

  void read() throws IOException {
    int length = schedstat.read(text.clear(), 0);
    String[] fields = new String(text.array(), 0, length, US_ASCII).split(" ", -1);
    readings.put(
        System.nanoTime(), new Reading(Long.parseLong(fields[0]), Long.parseLong(fields[1])));
  }

  /** What passed between the readings just outside a period. */
  Reading during(long fromNanos, long toNanos) {
    Reading before =
        requireNonNullElse(readings.floorEntry(fromNanos), readings.firstEntry()).getValue();
    Reading after =
        requireNonNullElse(readings.ceilingEntry(toNanos), readings.lastEntry()).getValue();
    return new Reading(after.runNanos - before.runNanos, after.waitNanos - before.waitNanos);
  }

  @Override
  public void close() throws IOException {
    schedstat.close();
  }

  private static boolean isBatonLoop(Path thread) {
    try {
      return Files.readString(thread.resolve("comm")).startsWith("baton-node");
    } catch (IOException e) {
      return false; // The thread has ended.
    }
  }
}
