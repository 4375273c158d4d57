package io.baton.cli;

import io.baton.cli.access.ListenOptions;
import io.baton.cli.access.ProtectedModeOption;
import io.baton.cli.signal.Signals;
import io.baton.net.Ports;
import io.baton.proxy.gateway.Gateway;
import io.baton.proxy.gateway.GatewayOptions;
import io.baton.proxy.warmup.Rehearsal;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "gateway",
    description = {
      "Run a stable address for a standalone primary and its replicas.",
      "",
      "New connections go to whichever node is the primary. After a switch, old ones",
      "stay open for a while so that their clients get REDIRECT. Give every node",
      "--redirect-announce-address with the gateway's address. SIGTERM closes each",
      "connection between two commands.",
      ""
    })
final class GatewayCommand implements Callable<Integer> {
  @Option(names = "--port", paramLabel = "PORT", required = true, description = "For clients.")
  int port;

  @Option(
      names = "--seed",
      paramLabel = "NODE",
      required = true,
      split = ",",
      description = "HOST:PORT of any node of the group. The others are found from it.")
  List<Endpoint> seeds = List.of();

  @Option(
      names = "--proxies",
      description = "The seeds are proxies, which take new connections in turn.")
  boolean proxies;

  @Option(
      names = "--drain-timeout",
      paramLabel = "DURATION",
      description =
          "How long connections to a former primary stay open (default: 30s, or as long as it"
              + " forwards).")
  @Nullable Duration drainTimeout;

  @Option(
      names = "--bind",
      paramLabel = "ADDRESS",
      description = "Where to listen (default: 127.0.0.1).")
  String bind = Ports.HOST;

  @Option(
      names = "--http-port",
      paramLabel = "PORT",
      description = "Serves /health, with the number of draining connections.")
  int httpPort;

  @Option(
      names = "--max-connections",
      paramLabel = "N",
      description = "Further clients are refused (default: 10000).")
  int maxConnections = GatewayOptions.DEFAULT_MAX_CONNECTIONS;

  @Mixin final ProtectedModeOption protectedMode = new ProtectedModeOption();
  @Mixin final ListenOptions access = new ListenOptions();

  @Override
  public Integer call() throws IOException {
    Logger log = LoggerFactory.getLogger("gateway");
    ListenOptions.Sides sides = access.read("BATON_GATEWAY_PASSWORD");
    Signals.interruptThisServer();
    try (var gateway =
        Gateway.start(
            new GatewayOptions(
                bind,
                port,
                httpPort,
                seeds,
                proxies,
                drainTimeout,
                maxConnections,
                sides.nodes(),
                sides.listening(),
                protectedMode.isOn()),
            log)) {
      WarmUps.begin(
          Rehearsal::ofGateway,
          log,
          () -> {
            gateway.markWarm();
            ServiceManager.systemdIfAny().ready();
          });
      try {
        gateway.await();
      } catch (InterruptedException e) {
        gateway.drain();
      }
    } catch (InterruptedException e) {
      log.info("Not waiting for the remaining connections");
    }
    log.info("Stopped");
    return 0;
  }
}
