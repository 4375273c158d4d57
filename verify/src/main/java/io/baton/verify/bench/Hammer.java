package io.baton.verify.bench;

import io.baton.cli.local.NodeProcess;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs valkey-benchmark against one address, and measures the CPU time of the process there. In a
 * command, {@code __rand_int__} stands for a number below {@code keys}, and {@code __data__} for a
 * value.
 */
record Hammer(Endpoint address, Process measured, int keys) {
  static final String SERVER_CORE = "0";
  static final String CLIENT_CORE = "1";
  static final int CONNECTIONS = 50;
  static final int PIPELINE = 16;
  static final String SET = "SET key:__rand_int__ __data__";
  static final String GET = "GET key:__rand_int__";

  private static final int WARM_UPS = 2;

  /** One run of valkey-benchmark. */
  record Pass(double cpuMicrosEach, double perSecond) {}

  Hammer(NodeProcess node, int keys) {
    this(node.endpoint(), node.process(), keys);
  }

  Hammer withKeys(int count) {
    return new Hammer(address, measured, count);
  }

  /** Sends a command once for each number, in order. */
  Pass fill(String command, String... options) throws IOException, InterruptedException {
    List<String> inOrder = new ArrayList<>(List.of(options));
    inOrder.add("--sequential");
    return drive(command, keys, inOrder.toArray(String[]::new));
  }

  /** Like {@link #drive}, after as many requests that do not count, with rests for a compiler. */
  Pass measure(String command, int requests, String... options)
      throws IOException, InterruptedException {
    for (int pass = 0; pass < WARM_UPS; pass++) {
      drive(command, requests / WARM_UPS, options);
      Proc.awaitIdle(measured);
    }
    return drive(command, requests, options);
  }

  /** Sends a command without end, until the process is destroyed. */
  Process keepDriving(String command, String... options) throws IOException {
    return new ProcessBuilder(line(command, Integer.MAX_VALUE, options))
        .redirectOutput(ProcessBuilder.Redirect.DISCARD)
        .start();
  }

  Pass drive(String command, int requests, String... options)
      throws IOException, InterruptedException {
    Duration before = Proc.cpuTime(measured);
    String csv = Tool.run(line(command, requests, options));
    Duration cpu = Proc.cpuTime(measured).minus(before);
    // The last line has the command, the rate, and six latencies.
    String[] fields = csv.lines().toList().getLast().split(",", -1);
    String perSecond = fields[fields.length - 7].replace("\"", "");

    return new Pass(cpu.toNanos() / 1e3 / requests, Double.parseDouble(perSecond));
  }

  private List<String> line(String command, int requests, String... options) {
    var line = new ArrayList<>(List.of("taskset", "-c", CLIENT_CORE, "valkey-benchmark", "--csv"));
    line.addAll(List.of("-h", address.host(), "-p", "" + address.port()));
    line.addAll(List.of("-c", "" + CONNECTIONS, "-P", "" + PIPELINE));
    line.addAll(List.of("-n", "" + requests, "-r", "" + keys, "-d", "" + Keys.VALUE.length()));
    line.addAll(List.of(options));
    line.addAll(List.of(command.split(" ", -1)));
    return line;
  }
}
