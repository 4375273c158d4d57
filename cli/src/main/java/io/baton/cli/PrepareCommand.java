package io.baton.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.cli.local.ServerProgram;
import io.baton.cli.signal.Signals;
import io.baton.net.Ports;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import io.baton.server.BatonServer;
import io.baton.server.Configuration;
import io.baton.server.ServerException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "prepare",
    description = {
      "Make this installation start and warm up sooner.",
      "",
      "It runs a node once, and keeps what the JVM learned in a file beside the jar.",
      "Run it again after upgrading Baton or the JDK: until then the file is not used.",
      ""
    })
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class PrepareCommand implements Callable<Integer> {
  @Spec CommandSpec spec;

  @Option(names = "--train-in", hidden = true)
  @Nullable Path trainingDirectory;

  @Override
  public Integer call() throws IOException, InterruptedException, ServerException {
    if (trainingDirectory != null) {
      train(trainingDirectory);
      return 0;
    }
    Path cache =
        ServerProgram.aotCache()
            .orElseThrow(() -> new IOException("Baton is not run from its jar"));
    Files.deleteIfExists(cache);
    Path dir = Files.createTempDirectory(cache.getParent(), "training");
    try {
      // A running node has the old file mapped, and a starting one must not find half of the new.
      Path draft = dir.resolve("cache");
      List<String> command = ServerProgram.batonCommand(List.of("prepare", "--train-in", "" + dir));
      command.add(1, "-XX:AOTCacheOutput=" + draft);
      Process training = new ProcessBuilder(command).redirectErrorStream(true).start();
      String output = new String(training.getInputStream().readAllBytes(), UTF_8);
      if (training.waitFor() != 0 || Files.notExists(draft)) {
        throw new IOException("the training run failed:\n" + output);
      }
      Files.move(draft, cache);
    } finally {
      try (Stream<Path> files = Files.walk(dir)) {
        files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
      }
    }
    spec.commandLine().getOut().println("Wrote " + cache + ".");
    return 0;
  }

  private static void train(Path dir) throws IOException, ServerException {
    var address = new Endpoint(Ports.HOST, Ports.free(1).getFirst().client());
    List<String> directives =
        List.of(
            "--bind",
            address.host(),
            "--port",
            "" + address.port(),
            "--dir",
            "" + dir,
            "--cluster-enabled",
            "yes");
    Signals.on(() -> {}, "HUP");
    try (var server = BatonServer.start(Configuration.fromArguments(directives))) {
      server.awaitReady();
      try (var client = RespClient.connect(address, Duration.ofMinutes(1))) {
        client.require("CLUSTER", "ADDSLOTSRANGE", "0", "16383");
        for (String line : List.of("PING", "HELLO 3", "INFO", "SET a b", "CLUSTER SLOTS", "SAVE")) {
          client.call(line.split(" ", -1));
        }
      }
      server.warmUp();
    }
  }
}
