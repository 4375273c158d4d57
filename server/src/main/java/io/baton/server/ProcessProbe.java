package io.baton.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.sun.management.OperatingSystemMXBean;
import io.baton.net.EventLoop;
import io.baton.net.IoThreads;
import io.baton.node.host.ProcessFacts;
import io.baton.node.host.ThreadFacts;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.ToLongBiFunction;
import java.util.stream.Stream;

/**
 * Asks the operating system about this process. Linux is read directly, because the JDK counts the
 * page cache as used memory, which makes any machine that has saved a large file look full.
 */
final class ProcessProbe {
  private static final long KB = 1024;
  private static final long MICROS_PER_TICK = 10_000;
  private static final int USER_TICKS_FIELD = 11;
  private static final int SYSTEM_TICKS_FIELD = 12;
  private static final int STATUS_BYTES = 8192;
  private static final byte[] RESIDENT_LABEL = "VmRSS:".getBytes(ISO_8859_1);

  private final Path root;
  private final File statusFile;
  private final byte[] status = new byte[STATUS_BYTES];
  private final long pid = ProcessHandle.current().pid();
  private final String os =
      String.join(
          " ",
          System.getProperty("os.name"),
          System.getProperty("os.version"),
          System.getProperty("os.arch"));

  /** Reads {@code proc} and {@code sys} under this directory. */
  ProcessProbe(Path root) {
    this.root = root;
    this.statusFile = root.resolve("proc/self/status").toFile();
  }

  ProcessFacts read() {
    String stat = text(root.resolve("proc/self/stat"));
    if (stat.isEmpty()) {
      var system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
      return new ProcessFacts(
          pid,
          os,
          0,
          system.getTotalMemorySize(),
          Long.MAX_VALUE,
          system.getProcessCpuTime() / 1000,
          0);
    }

    return new ProcessFacts(
        pid,
        os,
        residentBytes(),
        least("MemAvailable:", ProcessProbe::usedBytes),
        numberAfter("Max open files", text(root.resolve("proc/self/limits")), Long.MAX_VALUE),
        micros(stat, USER_TICKS_FIELD),
        micros(stat, SYSTEM_TICKS_FIELD));
  }

  /** For the calling thread, which is the loop's. Only Linux tells its processor time. */
  ThreadFacts readThread(EventLoop loop, IoThreads.Totals relayed) {
    String stat = text(root.resolve("proc/thread-self/stat"));
    return new ThreadFacts(
        loop.turns(),
        numberAfter("", text(root.resolve("proc/thread-self/schedstat")), 0) / 1000,
        micros(stat, USER_TICKS_FIELD),
        micros(stat, SYSTEM_TICKS_FIELD),
        relayed.reads(),
        relayed.writes());
  }

  private static long micros(String stat, int field) {
    if (stat.isEmpty()) {
      return 0;
    }
    // The fields are counted from the end of the program's name, which may hold spaces.
    return Long.parseLong(stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1)[field])
        * MICROS_PER_TICK;
  }

  /** Whether one of the JVM's compilers has work. Only Linux tells. */
  boolean isCompiling() {
    try (Stream<Path> threads = Files.list(root.resolve("proc/self/task"))) {
      // The name, cut to 15 letters, is followed by the state.
      return threads.anyMatch(thread -> text(thread.resolve("stat")).contains(" CompilerThre) R"));
    } catch (IOException e) {
      return false;
    }
  }

  /** The memory of the container, or else of the machine. */
  long totalBytes() {
    return Files.exists(root.resolve("proc/meminfo"))
        ? least("MemTotal:", (_, _) -> 0)
        : ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
  }

  /** Leaves next to no garbage, since an idle node asks too. */
  long residentBytes() {
    try (var in = new FileInputStream(statusFile)) {
      int end = in.readNBytes(status, 0, status.length);
      for (int at = 0, label = RESIDENT_LABEL.length; at + label < end; at++) {
        if (Arrays.equals(status, at, at + label, RESIDENT_LABEL, 0, label)) {
          long kilobytes = 0;
          for (int i = at + label; i < end && status[i] != '\n'; i++) {
            kilobytes = Character.isDigit(status[i]) ? 10 * kilobytes + status[i] - '0' : kilobytes;
          }
          return kilobytes * KB;
        }
      }
      return 0;
    } catch (IOException e) {
      return 0;
    }
  }

  /** The lesser of the machine's figure and what each control group's limit leaves. */
  private long least(String label, ToLongBiFunction<Path, Cgroup> taken) {
    String meminfo = text(root.resolve("proc/meminfo"));
    long available = numberAfter(label, meminfo, Long.MAX_VALUE / KB) * KB;
    Path groups = root.resolve("sys/fs/cgroup");
    for (String line : text(root.resolve("proc/self/cgroup")).lines().toList()) {
      String[] parts = line.split(":", 3);
      if (parts[1].isEmpty()) {
        available = Math.min(available, headroom(groups, parts[2], Cgroup.V2, taken));
      } else if (parts[1].equals("memory")) {
        available =
            Math.min(available, headroom(groups.resolve("memory"), parts[2], Cgroup.V1, taken));
      }
    }
    return Math.max(0, available);
  }

  private enum Cgroup {
    V1("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
    V2("memory.max", "memory.current", "");

    final String limitFile;
    final String usageFile;
    final String statPrefix;

    Cgroup(String limitFile, String usageFile, String statPrefix) {
      this.limitFile = limitFile;
      this.usageFile = usageFile;
      this.statPrefix = statPrefix;
    }
  }

  /** The least room under the limit of a control group or of any group above it. */
  private static long headroom(
      Path mount, String name, Cgroup version, ToLongBiFunction<Path, Cgroup> taken) {
    long least = Long.MAX_VALUE;
    for (Path group = mount.resolve(name.substring(1));
        group != null && group.startsWith(mount);
        group = group.getParent()) {
      long limit = numberAfter("", text(group.resolve(version.limitFile)), Long.MAX_VALUE);
      if (limit < Long.MAX_VALUE / 2) {
        least = Math.min(least, limit - taken.applyAsLong(group, version));
      }
    }
    return least;
  }

  private static long usedBytes(Path group, Cgroup version) {
    String stat = text(group.resolve("memory.stat"));
    long cached =
        numberAfter(version.statPrefix + "active_file ", stat, 0)
            + numberAfter(version.statPrefix + "inactive_file ", stat, 0);
    return numberAfter("", text(group.resolve(version.usageFile)), 0) - cached;
  }

  /** The number on the first line that starts with the label. */
  private static long numberAfter(String label, String text, long otherwise) {
    return text.lines()
        .filter(line -> line.startsWith(label))
        .map(line -> line.substring(label.length()).strip().split(" ", 2)[0])
        .filter(word -> !word.isEmpty() && Character.isDigit(word.charAt(0)))
        .findFirst()
        .map(Long::parseLong)
        .orElse(otherwise);
  }

  /** A file's content, or nothing if this system does not have it. */
  private static String text(Path file) {
    try {
      return Files.readString(file, ISO_8859_1);
    } catch (IOException e) {
      return "";
    }
  }
}
