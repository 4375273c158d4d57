package io.baton.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import io.baton.cli.local.AotCache;
import io.baton.cli.local.ServerProgram;
import io.baton.cli.signal.Signals;
import io.baton.net.FileTrees;
import io.baton.net.Ports;
import io.baton.proxy.warmup.Rehearsal;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import io.baton.server.BatonServer;
import io.baton.server.Configuration;
import io.baton.server.ServerException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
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
      "A node does this by itself if it may write there and has memory to spare.",
      ""
    })
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class PrepareCommand implements Callable<Integer> {
  /** Every node compiles what the training did, so that compiles only what is ten times as hot. */
  private static final List<String> TRAINING_OPTIONS =
      List.of(
          "-XX:Tier3InvocationThreshold=2000",
          "-XX:Tier3MinInvocationThreshold=1000",
          "-XX:Tier3CompileThreshold=15000",
          "-XX:Tier4InvocationThreshold=40000",
          "-XX:Tier4MinInvocationThreshold=2000",
          "-XX:Tier4CompileThreshold=100000",
          "-XX:Tier4BackEdgeThreshold=400000");

  @Spec CommandSpec spec;

  @Option(
      names = "--if-missing",
      description = "Do nothing if the file is up to date, or being made.")
  boolean ifMissing;

  @Option(names = "--train-in", hidden = true)
  @Nullable Path trainingDirectory;

  @Override
  public Integer call() throws IOException, InterruptedException, ServerException {
    if (trainingDirectory != null) {
      train(trainingDirectory);
      return 0;
    }
    Path cache =
        AotCache.file().orElseThrow(() -> new IOException("Baton is not run from its jar"));
    try (var lockFile = FileChannel.open(cache.resolveSibling("aot.lock"), CREATE, WRITE);
        var lock = ifMissing ? lockFile.tryLock() : lockFile.lock()) {
      if (lock != null && (!ifMissing || AotCache.current().isEmpty())) {
        make(cache);
        spec.commandLine().getOut().println("Wrote " + cache + ".");
      }
    }
    return 0;
  }

  /** Earlier caches, and what a training run that was killed has left. */
  static void removeOutdated(Path dir) throws IOException {
    try (var outdated = Files.newDirectoryStream(dir, "{baton*.aot,training[0-9]*}")) {
      for (Path path : outdated) {
        FileTrees.delete(path);
      }
    }
  }

  private static void make(Path cache) throws IOException, InterruptedException {
    Path home = requireNonNull(cache.getParent());
    removeOutdated(home);
    Path dir = Files.createTempDirectory(home, "training");
    try {
      // A running node has the old file mapped, and a starting one must not find half of the new.
      Path draft = dir.resolve("cache");
      List<String> command = ServerProgram.batonCommand(List.of("prepare", "--train-in", "" + dir));
      command.add(1, "-XX:AOTCacheOutput=" + draft);
      command.addAll(1, TRAINING_OPTIONS);
      Process training = new ProcessBuilder(command).redirectErrorStream(true).start();
      String output = new String(training.getInputStream().readAllBytes(), UTF_8);
      if (training.waitFor() != 0 || Files.notExists(draft)) {
        throw new IOException("the training run failed:\n" + output);
      }
      Files.move(draft, cache);
    } finally {
      FileTrees.delete(dir);
    }
  }

  private static void train(Path dir) throws IOException, InterruptedException, ServerException {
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
      server.train();
    }
    Rehearsal.ofProxy();
    Rehearsal.ofGateway();
  }
}
