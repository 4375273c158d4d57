package io.baton.cli;

import io.baton.cluster.membership.BusCost;
import io.baton.protocol.ByteSizes;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
    name = "estimate",
    description = "Work out what an idle cluster's bus would cost in bandwidth.",
    footerHeading = "%nExample:%n",
    footer = "  baton estimate --nodes 200 --hosts 20 --node-timeout 15s")
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class EstimateCommand implements Runnable {
  private static final int MAX_NODES = 4096;
  private static final String ROW = "%-26s%14s%14s%n";

  @Spec CommandSpec spec;

  @Option(names = "--nodes", paramLabel = "N", required = true, description = "Replicas included.")
  int nodes;

  @Option(names = "--hosts", paramLabel = "N", description = "Default: one for each node.")
  @Nullable Integer hosts;

  @Option(names = "--node-timeout", paramLabel = "DURATION", description = "Default: 15s.")
  Duration nodeTimeout = Duration.ofSeconds(15);

  @Override
  public void run() {
    int machines = hosts == null ? nodes : hosts;
    if (nodes < 1 || nodes > MAX_NODES || machines < 1 || nodeTimeout.isZero()) {
      throw new ParameterException(
          spec.commandLine(), "A cluster has 1 to 4096 nodes, a host or more, and a timeout");
    }
    spec.commandLine().getOut().printf(ROW, "", "classic", "compact");
    row("Heartbeats a second a node", cost -> "%,.0f".formatted(2 * cost.pingsPerSecond()));
    row("Size of a heartbeat", cost -> ByteSizes.format(cost.heartbeatBytes()));
    row("Sent by a node", cost -> ByteSizes.format(cost.nodeBytesPerSecond()) + "/s");
    row("Leaving a host", cost -> ByteSizes.format(cost.hostBytesPerSecond(machines)) + "/s");
    spec.commandLine()
        .getOut()
        .println("\nPacket headers are included. As much is received as is sent.");
  }

  private void row(String label, Function<BusCost, String> figure) {
    long millis = nodeTimeout.toMillis();
    spec.commandLine()
        .getOut()
        .printf(
            ROW,
            label,
            figure.apply(new BusCost(nodes, millis, /* compact= */ false)),
            figure.apply(new BusCost(nodes, millis, /* compact= */ true)));
  }
}
