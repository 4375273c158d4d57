package io.baton.cli;

import io.baton.cli.access.AccessOptions;
import io.baton.cli.cluster.FindingText;
import io.baton.controller.model.Json;
import io.baton.doctor.Doctor;
import io.baton.doctor.Finding;
import io.baton.doctor.Report;
import io.baton.protocol.ByteSizes;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "doctor",
    description = {
      "Find what makes a cluster skewed, slow or fragile, and say how to mend it.",
      "",
      "It changes nothing, needs no controller, and works on Redis and Valkey too.",
      "The exit code is 0 if there is no finding, and 1 if there is.",
      ""
    })
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class DoctorCommand implements Callable<Integer> {
  @Spec CommandSpec spec;

  @Parameters(paramLabel = "NODE", description = "HOST:PORT of any node.")
  Endpoint node;

  @Option(names = "--json", description = "Print one JSON document.")
  boolean json;

  @Option(
      names = "--scan-time",
      paramLabel = "DURATION",
      description = "How long to scan Redis or Valkey for big keys (default: 1m).")
  Duration scanTime = Duration.ofMinutes(1);

  @Mixin AccessOptions access;

  @Override
  public Integer call() throws IOException {
    Report report = Doctor.examine(node, scanTime, access.read());
    PrintWriter out = spec.commandLine().getOut();
    if (json) {
      out.println(Json.pretty(report));
    } else {
      print(report, out);
    }
    return report.isHealthy() ? 0 : 1;
  }

  private static void print(Report report, PrintWriter out) {
    for (Finding finding : report.findings()) {

      out.print(FindingText.of(finding));
    }
    report.notes().forEach(out::println);
    Report.Bus bus = report.bus();
    if (bus != null) {
      out.printf(
          "Bus: the busiest node sends %s/s of heartbeats and %s/s of published messages.%n",
          ByteSizes.format(bus.heartbeatBytesPerSecond()),
          ByteSizes.format(bus.pubSubBytesPerSecond()));
    }
    out.printf(
        "Nodes: %,d. Keys: %,d. Findings: %s.%n",
        report.nodes(), report.keys(), report.isHealthy() ? "none" : report.findings().size());
  }
}
