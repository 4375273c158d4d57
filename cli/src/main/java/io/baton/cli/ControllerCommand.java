package io.baton.cli;

import io.baton.cli.access.ListenOptions;
import io.baton.cli.cluster.Token;
import io.baton.controller.ControllerOptions;
import io.baton.controller.ControllerServer;
import io.baton.protocol.runtime.Endpoint;
import java.io.IOException;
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
      ""
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  baton controller",
      "  baton controller --port 7381 --dir c1 \\",
      "      --peers 127.0.0.1:7380,127.0.0.1:7381,127.0.0.1:7382"
    })
final class ControllerCommand implements Callable<Integer> {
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

  @Mixin final Token token = new Token();

  @Mixin final ListenOptions access = new ListenOptions();

  @Override
  public Integer call() throws IOException {
    ListenOptions.Sides sides = access.read("BATON_CONTROLLER_PASSWORD");
    var options =
        new ControllerOptions(
            dir,
            bind,
            port,
            peers,
            join,
            token.read(),
            ControllerOptions.ENTRIES_PER_SNAPSHOT,
            sides.nodes(),
            sides.listening());
    Logger logger = LoggerFactory.getLogger("controller");
    Signals.interruptThisServer();
    try (var server = ControllerServer.start(options, logger)) {
      server.await();
    } catch (InterruptedException e) {
      logger.info("Stopped");
    }
    return 0;
  }
}
