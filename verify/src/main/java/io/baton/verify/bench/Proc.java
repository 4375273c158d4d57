package io.baton.verify.bench;

import io.baton.cli.local.NodeProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What Linux says of a process, so that no server reports on itself. */
final class Proc {
  private static final Duration IDLE_WINDOW = Duration.ofMillis(300);

  private Proc() {}

  /** User and system time of all threads, a JVM's compiler and collector among them. */
  static Duration cpuTime(Process process) throws IOException {
    return process
        .info()
        .totalCpuDuration()
        .orElseThrow(() -> new IOException("cannot read the CPU time of " + process));
  }

  /** The same for several servers, with the children that they have forked and reaped. */
  static Duration cpuTime(List<NodeProcess> nodes) throws IOException {
    Duration total = Duration.ZERO;
    for (NodeProcess node : nodes) {
      String stat = Files.readString(Path.of("/proc", "" + node.pid(), "stat"));
      // From the third field on. The 14th to 17th are its own and its children's, in 10 ms.
      String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
      for (int field = 14; field <= 17; field++) {
        total = total.plusMillis(10 * Long.parseLong(fields[field - 3]));
      }
    }
    return total;
  }

  /** Waits until the processes use under a tenth of a core each, and so have finished starting. */
  static void awaitIdle(List<NodeProcess> nodes) throws IOException, InterruptedException {
    for (NodeProcess node : nodes) {
      awaitIdle(node.process());
    }
  }

  static void awaitIdle(Process process) throws IOException, InterruptedException {
    Duration before;
    do {
      before = cpuTime(process);
      Thread.sleep(IDLE_WINDOW);
    } while (cpuTime(process).minus(before).compareTo(IDLE_WINDOW.dividedBy(10)) > 0);
  }

  static long residentBytes(Process process) throws IOException {
    String size =
        field(Path.of("/proc", "" + process.pid(), "status"), "VmRSS")
            .orElseThrow(() -> new IOException("cannot read the memory of " + process));
    return Long.parseLong(size.replace(" kB", "")) * 1024;
  }

  /** The value of a file's first line of the form "name: value". */
  static Optional<String> field(Path file, String name) throws IOException {
    return Files.readAllLines(file).stream()
        .map(line -> line.split(":", 2))
        .filter(parts -> parts.length == 2 && parts[0].strip().equals(name))
        .map(parts -> parts[1].strip())
        .findFirst();
  }

  /** The memory of a process and its children together, in which a shared page counts once. */
  static long familyBytes(Process process) throws IOException {
    long kilobytes = 0;
    for (ProcessHandle member :
        Stream.concat(Stream.of(process.toHandle()), process.children()).toList()) {
      try {
        String size = field(Path.of("/proc", "" + member.pid(), "smaps_rollup"), "Pss").orElse("0");
        kilobytes += Long.parseLong(size.replace(" kB", ""));
      } catch (IOException e) {
        if (member.equals(process.toHandle())) {
          throw e; // A child may have just ended.
        }
      }
    }
    return kilobytes * 1024;
  }
}
