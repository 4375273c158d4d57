package io.baton.cli;

import io.baton.cli.access.AccessOptions;
import io.baton.cli.access.ListenOptions;
import io.baton.cli.cluster.OwnerToken;
import io.baton.cli.cluster.TokenOptions;
import io.baton.cli.signal.Signals;
import io.baton.controller.ControllerOptions;
import io.baton.controller.ControllerServer;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "controller",
    description = {
      "Run the controller, which scales and maintains a cluster.",
      "",
      "One process is enough, since the cluster serves without it. Run three or five,",
      "each with the same --peers, so that jobs go on when one of them is lost.",
      "",
      "With a password or a certificate for the nodes, it demands a token. If it is given",
      "none it makes one, which the same user's `baton cluster` finds by itself.",
      ""
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  baton controller",
      "  baton controller --port 7381 --dir c1 \\",
      "      --peers 127.0.0.1:7380,127.0.0.1:7381,127.0.0.1:7382"
    })
final class ControllerCommand implements Callable<Integer> {
  private static final String SENTINEL_VARIABLE = "BATON_SENTINEL_PASSWORD";

  @Option(
      names = "--port",
      paramLabel = "PORT",
      description = "The API's port (default: 7380). Members also use the one 10000 higher.")
  int port = ControllerOptions.DEFAULT_PORT;

  @Option(
      names = "--bind",
      paramLabel = "ADDRESS",
      description = "Where to listen (default: 127.0.0.1). Any but loopback needs a token.")
  String bind = ControllerOptions.DEFAULT_BIND;

  @Option(
      names = "--dir",
      paramLabel = "DIR",
      description = "Where the log is kept (default: ./baton-controller).")
  Path dir = Path.of("baton-controller");

  @Option(
      names = "--peers",
      paramLabel = "HOST:PORT",
      split = ",",
      description = "The APIs of all the members.")
  List<Endpoint> peers = List.of();

  @Option(
      names = "--join",
      paramLabel = "HOST:PORT",
      description = "Become a further member of the controller that runs there.")
  @Nullable Endpoint join;

  @Option(
      names = "--sentinel-port",
      paramLabel = "PORT",
      description =
          "Tells clients there where each standalone group's primary is, as Sentinel does.")
  int sentinelPort;

  @Option(
      names = "--sentinel-password-file",
      paramLabel = "FILE",
      description =
          "Holds what clients must give on that port (default: the variable "
              + SENTINEL_VARIABLE
              + ").")
  @Nullable Path sentinelPasswordFile;

  @Mixin final TokenOptions token = new TokenOptions();

  @Mixin final ListenOptions access = new ListenOptions();

  @Override
  public Integer call() throws IOException {
    ListenOptions.Sides sides = access.read("BATON_CONTROLLER_PASSWORD");
    Logger logger = LoggerFactory.getLogger("controller");
    String given = token.read();
    if (!given.isEmpty()
        || !sides.nodes().hasCredentials()
        || !ControllerOptions.isLoopback(bind)) {
      return run(given, sides, logger);
    }
    try (OwnerToken.Claim own = claimOwnToken()) {
      logger.info("This controller has credentials, so it demands the token in {}", own.file());
      return run(own.token(), sides, logger);
    }
  }

  /**
   * A service's user may have no home directory. A lone member then keeps its token in its own
   * directory.
   */
  private OwnerToken.Claim claimOwnToken() throws IOException {
    ControllerOptions.requirePort(port);
    try {
      return OwnerToken.ofThisUser().claim(port);
    } catch (FileSystemException e) {
      if (!peers.isEmpty() || join != null) {
        throw new IOException(
            "members with credentials need a token, and none can be made (%s); give them all the same --token-file"
                .formatted(e),
            e);
      }
      return new OwnerToken(dir).claim(port);
    }
  }

  private int run(String secret, ListenOptions.Sides sides, Logger logger) throws IOException {
    var options =
        new ControllerOptions(
            dir,
            bind,
            port,
            peers,
            join,
            secret,
            ControllerOptions.ENTRIES_PER_SNAPSHOT,
            sides.nodes(),
            sides.listening(),
            new ControllerOptions.SentinelOptions(
                sentinelPort,
                AccessOptions.credentials("", sentinelPasswordFile, SENTINEL_VARIABLE).password()));
    Signals.interruptThisServer();
    try (var server = ControllerServer.start(options, logger)) {
      ServiceManager.systemdIfAny().ready();
      server.await();
    } catch (InterruptedException e) {
      logger.info("Stopped");
    }
    return 0;
  }
}
