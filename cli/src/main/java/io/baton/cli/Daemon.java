package io.baton.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs a server in the background. A JVM cannot fork, so it starts another like itself, and waits
 * until that serves.
 */
final class Daemon {
  private static final String PROPERTY = "baton.daemon";

  /** The daemon's last line on standard error, unless it fails to start. */
  private static final String READY = "ready";

  private Daemon() {}

  static boolean isThisProcess() {
    return Boolean.getBoolean(PROPERTY);
  }

  /** Passes on the daemon's complaints, and returns the exit code for this process. */
  static int start(List<String> arguments, byte[] input) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(
        List.of(
            "-D" + PROPERTY + "=true",
            "-cp",
            System.getProperty("java.class.path"),
            Main.class.getName(),
            "server"));
    command.addAll(arguments);
    Process daemon =
        new ProcessBuilder(command).redirectOutput(ProcessBuilder.Redirect.DISCARD).start();
    try (OutputStream in = daemon.getOutputStream()) {
      in.write(input);
    }
    try (BufferedReader errors = daemon.errorReader(UTF_8)) {
      for (String line = errors.readLine(); line != null; line = errors.readLine()) {
        if (line.equals(READY)) {
          return 0;
        }
        System.err.println(line);
      }
    }
    return daemon.onExit().join().exitValue();
  }

  /** In the daemon: lets the process that started it end. */
  static void ready() {
    System.err.println(READY);
    System.err.close();
  }
}
