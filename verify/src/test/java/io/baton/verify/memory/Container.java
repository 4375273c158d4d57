package io.baton.verify.memory;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.baton.cli.local.ServerProgram;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A memory limit for one process: a control group below this process's own, or else a mount
 * namespace in which the limit's file only says so. Without either, the test is skipped.
 */
final class Container implements AutoCloseable {
  /** Other tests leave out the warm-up and the optimising compiler, which take memory. */
  static final ServerProgram AS_USERS_RUN_IT =
      ServerProgram.baton("-da", "-Dbaton.skipWarmUp=false", "-XX:TieredStopAtLevel=4");

  private static final Path GROUPS = Path.of("/sys/fs/cgroup");

  /** Shows the limit at the top of both versions' hierarchies. */
  private static final String PRETEND =
      "mount -t tmpfs none /sys/fs/cgroup && mkdir /sys/fs/cgroup/memory && echo $0 | tee"
          + " /sys/fs/cgroup/memory.max >/sys/fs/cgroup/memory/memory.limit_in_bytes && exec"
          + " \"$@\"";

  private final long limitBytes;
  private final @Nullable Path group;

  Container(long limitBytes) throws IOException, InterruptedException {
    assumeTrue(Files.isDirectory(GROUPS), "needs Linux");
    this.limitBytes = limitBytes;
    this.group = makeGroup(limitBytes);
    assumeTrue(
        group != null
            || new ProcessBuilder(confine(ServerProgram.of("true")).command()).start().waitFor()
                == 0,
        "needs a control group or a mount namespace");
  }

  /** Baton's server in this container. */
  ServerProgram baton() {
    // The JVM finds its limit by the table of mounts, which a pretended group is not in.
    return confine(
        group == null ? ServerProgram.baton("-XX:MaxRAM=" + limitBytes) : ServerProgram.baton());
  }

  /** Another of Baton's subcommands in this container. */
  List<String> command(String... arguments) {
    var command = new ArrayList<>(baton().command());
    command.removeLast();
    command.addAll(List.of(arguments));
    return command;
  }

  /** The most that a process has had resident. */
  static long peakBytes(Process process) throws IOException {
    return status(process, "VmHWM:");
  }

  static long residentBytes(Process process) throws IOException {
    return status(process, "VmRSS:");
  }

  /** Its process must have ended. */
  @Override
  public void close() throws IOException {
    if (group != null) {
      Files.delete(group);
    }
  }

  private ServerProgram confine(ServerProgram program) {
    return group == null
        ? program.under(
            "sh",
            "-c",
            "exec unshare --map-root-user --mount sh -c \"$0\" \"$@\"",
            PRETEND,
            "" + limitBytes)
        : program.under(
            "sh", "-c", "echo $$ >\"$0\" && exec \"$@\"", group.resolve("cgroup.procs").toString());
  }

  private static @Nullable Path makeGroup(long limitBytes) throws IOException {
    for (String line : Files.readAllLines(Path.of("/proc/self/cgroup"))) {
      String[] parts = line.split(":", 3);
      Path own = GROUPS.resolve(parts[1]).resolve(parts[2].substring(1));
      if ((parts[1].isEmpty() || parts[1].equals("memory"))
          && Files.exists(own.resolve("cgroup.procs"))
          && Files.isWritable(own)) {
        Path group = Files.createDirectory(own.resolve("baton-test-" + UUID.randomUUID()));
        Path limit = group.resolve(parts[1].isEmpty() ? "memory.max" : "memory.limit_in_bytes");
        if (Files.isWritable(limit)) {
          Files.writeString(limit, "" + limitBytes, US_ASCII);
          return group;
        }
        Files.delete(group);
      }
    }
    return null;
  }

  private static long status(Process process, String label) throws IOException {
    return Files.readAllLines(Path.of("/proc", "" + process.pid(), "status")).stream()
        .filter(line -> line.startsWith(label))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) << 10)
        .findFirst()
        .orElseThrow(() -> new IOException(process + " has ended"));
  }
}
