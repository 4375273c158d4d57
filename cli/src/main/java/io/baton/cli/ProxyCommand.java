package io.baton.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.cli.access.ListenOptions;
import io.baton.cli.access.ProtectedModeOption;
import io.baton.cli.signal.Signals;
import io.baton.net.Ports;
import io.baton.protocol.peer.Credentials;
import io.baton.proxy.ProxyOptions;
import io.baton.proxy.ProxyServer;
import io.baton.proxy.backend.BackendOptions;
import io.baton.proxy.backend.BackendOptions.ReadFrom;
import io.baton.proxy.warmup.Rehearsal;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "proxy",
    description = {
      "Run one address that behaves like a single server.",
      "",
      "It hides a cluster or a standalone group, Baton's or Valkey's, with its",
      "moves and failovers. SIGTERM drains its connections.",
      ""
    })
final class ProxyCommand implements Callable<Integer> {
  @Option(names = "--port", paramLabel = "PORT", description = "For clients (default: 6380).")
  int port = ProxyOptions.DEFAULT_PORT;

  @Option(
      names = "--seed",
      paramLabel = "NODE",
      required = true,
      split = ",",
      description = "HOST:PORT of any node. The others are found from it.")
  List<Endpoint> seeds = List.of();

  @Option(
      names = "--read-from",
      paramLabel = "WHERE",
      description = "primary (default), replica or nearest.")
  ReadFrom readFrom = ReadFrom.PRIMARY;

  @Option(
      names = "--bind",
      paramLabel = "ADDRESS",
      description = "Where to listen (default: 127.0.0.1).")
  String bind = Ports.HOST;

  @Option(names = "--threads", paramLabel = "N", description = "Default: the cores, up to 4.")
  int threads = ProxyOptions.defaultThreads();

  @Option(
      names = "--timeout",
      paramLabel = "DURATION",
      description = "How long a command waits for a node that serves it (default: 20s).")
  Duration timeout = ProxyOptions.DEFAULT_TIMEOUT;

  @Option(
      names = "--drain-timeout",
      paramLabel = "DURATION",
      description = "How long connections get to finish after SIGTERM (default: 25s).")
  Duration drainTimeout = ProxyOptions.DEFAULT_DRAIN_TIMEOUT;

  @Option(
      names = "--announce-address",
      paramLabel = "HOST:PORT",
      description = "The address before all proxies, to which it sends its clients when it drains.")
  @Nullable Endpoint announced;

  @Option(names = "--http-port", paramLabel = "PORT", description = "Serves /health and /ready.")
  int httpPort;

  @Option(
      names = "--max-clients",
      paramLabel = "N",
      description = "Further clients are refused (default: 50000).")
  int maxClients = ProxyOptions.DEFAULT_MAX_CLIENTS;

  @Mixin final ProtectedModeOption protectedMode = new ProtectedModeOption();
  @Mixin final ListenOptions access = new ListenOptions();

  @Override
  public Integer call() throws IOException {
    Logger log = LoggerFactory.getLogger("proxy");
    ListenOptions.Sides sides = access.read("BATON_PROXY_PASSWORD");
    var backend =
        new BackendOptions(
            seeds,
            asBytes(sides.nodes().credentials()),
            readFrom,
            timeout.toMillis(),
            sides.nodes().tls());
    Signals.interruptThisServer();
    try (var proxy =
        ProxyServer.start(
            new ProxyOptions(
                bind,
                port,
                httpPort,
                threads,
                maxClients,
                drainTimeout,
                backend,
                sides.listening(),
                protectedMode.isOn(),
                Optional.ofNullable(announced)),
            log)) {
      WarmUps.begin(
          Rehearsal::ofProxy,
          log,
          () -> {
            proxy.markWarm();
            ServiceManager.systemdIfAny().ready();
          });
      try {
        proxy.await();
      } catch (InterruptedException e) {
        proxy.drain();
      }
    } catch (InterruptedException e) {
      log.info("Not waiting for the remaining connections");
    }
    log.info("Stopped");
    return 0;
  }

  /** With one byte in each character, as a profile has them. */
  private static List<String> asBytes(Credentials credentials) {
    return credentials.arguments().stream()
        .map(word -> new String(word.getBytes(UTF_8), ISO_8859_1))
        .toList();
  }
}
