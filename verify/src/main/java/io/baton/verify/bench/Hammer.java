package io.baton.verify.bench;

import io.baton.protocol.runtime.Endpoint;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Runs valkey-benchmark against one address, and measures the CPU time of the process there. */
record Hammer(Endpoint address, Process measured, int keys) {
  static final String SERVER_CORE = "0";
  static final String CLIENT_CORE = "1";
  static final int CONNECTIONS = 50;
  static final int PIPELINE = 16;

  /** One run of valkey-benchmark. */
  record Pass(double cpuMicrosEach, double perSecond) {}

  Pass drive(String command, int requests, String... options)
      throws IOException, InterruptedException {
    var line = new ArrayList<>(List.of("taskset", "-c", CLIENT_CORE, "valkey-benchmark", "--csv"));
    line.addAll(List.of("-h", address.host(), "-p", "" + address.port()));
    line.addAll(List.of("-c", "" + CONNECTIONS, "-P", "" + PIPELINE, "-t", command));
    line.addAll(List.of("-n", "" + requests, "-r", "" + keys, "-d", "" + Keys.VALUE.length()));
    line.addAll(List.of(options));
    Duration before = Proc.cpuTime(measured);
    String csv = Tool.run(line);
    Duration cpu = Proc.cpuTime(measured).minus(before);
    // The last line begins: "SET","512345.67",
    String perSecond = csv.lines().toList().getLast().split("\"", -1)[3];
    return new Pass(cpu.toNanos() / 1e3 / requests, Double.parseDouble(perSecond));
  }
}
