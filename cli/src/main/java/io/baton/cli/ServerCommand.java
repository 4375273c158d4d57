package io.baton.cli;

import io.baton.cli.local.AotCache;
import io.baton.cli.local.ServerProgram;
import io.baton.cli.signal.Signals;
import io.baton.node.config.ProcessDirectives;
import io.baton.node.config.Settings;
import io.baton.server.BatonServer;
import io.baton.server.Configuration;
import io.baton.server.ServerException;
import io.baton.server.SystemCalls;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;
import picocli.CommandLine.Unmatched;

@Command(
    name = "server",
    customSynopsis = "baton server [FILE] [--directive value ...]",
    description = {
      "Run one node.",
      "",
      "FILE is a configuration file in Valkey's syntax. Directives on the command line",
      "count as its last lines. docs/reference/configuration.md lists them all.",
      ""
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  baton server --port 7000 --dir /var/lib/baton",
      "  baton server baton.conf --cluster-enabled yes",
      "  baton server --port 6380 --replicaof 127.0.0.1 6379 --save \"\""
    })
final class ServerCommand {
  /** Lets --help stand among directives. {@link Main} calls {@link #run} for everything else. */
  @Unmatched final List<String> directives = new ArrayList<>();

  static int run(List<String> arguments) {
    try {
      byte[] input = Configuration.readsInput(arguments) ? System.in.readAllBytes() : new byte[0];
      Settings settings = Configuration.fromArguments(arguments, new ByteArrayInputStream(input));
      var manager = ServiceManager.of(settings.get(ProcessDirectives.SUPERVISED));
      if (Daemon.isThisProcess()) {
        SystemCalls.leaveSession();
      } else if (settings.get(ProcessDirectives.DAEMONIZE) && manager == ServiceManager.NONE) {
        return Daemon.start(arguments, input);
      }
      ProcessTitle.follow(settings);
      serve(settings, manager);
      return 0;
    } catch (ServerException | IOException e) {
      String.valueOf(e.getMessage()).lines().forEach(line -> System.err.println("baton: " + line));
      return 1;
    }
  }

  private static void serve(Settings settings, ServiceManager manager) throws ServerException {
    // Signal handlers are installed before the server starts, so that no write is acknowledged
    // while a signal would still kill the process.
    var started = new CompletableFuture<BatonServer>();
    boolean supervised = Boolean.getBoolean(ServerProgram.SUPERVISED_PROPERTY);
    Signals.on(() -> started.join().stop(), "TERM");
    // Ctrl-C reaches the supervisor too, which decides when its nodes stop.
    Signals.on(supervised ? () -> {} : () -> started.join().interrupt(), "INT");
    Signals.on(() -> {}, "HUP");
    boolean warmsUp = WarmUps.areWanted();
    BatonServer server = warmsUp ? BatonServer.startCold(settings) : BatonServer.start(settings);
    started.complete(server);
    if (supervised) {
      Thread.ofPlatform().daemon().name("baton-supervisor").start(() -> stopWithInput(server));
    }
    manager.follow(server);
    server.awaitReady();
    if (manager == ServiceManager.UPSTART) {
      manager.ready();
    }
    if (Daemon.isThisProcess()) {
      Daemon.ready();
    }
    if (warmsUp) {
      server.warmUp();
      if (!supervised) {
        makeAotCache(server);
      }
    }
    server.await();
    manager.stopping();
  }

  private static void makeAotCache(BatonServer server) {
    try {
      AotCache.makeIfMissing(server.availableMemoryBytes());
    } catch (IOException e) {
      System.err.println(
          "baton: cannot run `baton prepare`, so starts stay slower: " + e.getMessage());
    }
  }

  /** The supervisor holds the other end of standard input, which closes however it ends. */
  @SuppressWarnings("SystemExitOutsideMain")
  private static void stopWithInput(BatonServer server) {
    try {
      System.in.transferTo(OutputStream.nullOutputStream());
    } catch (IOException e) {
      // A broken pipe means the same as a closed one.
    }
    if (!server.stopWithoutFailover()) {
      System.err.println("baton: stopping although the data could not be saved");
      System.exit(1);
    }
  }
}
