package io.baton.cli.transfer;

import io.baton.cli.access.SourceOptions;
import io.baton.cli.signal.Signals;
import io.baton.protocol.SlotSet;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code baton import}. */
@Command(
    name = "import",
    description = {
      "Copy a file, or a live server or cluster, into another.",
      "",
      "A live source is followed until Ctrl-C. Stop its writers, wait for a lag of 0,",
      "and then press Ctrl-C: the import takes the last writes and ends.",
      ""
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  baton import dump.rdb 127.0.0.1:7000",
      "  baton import old-redis:6379 127.0.0.1:7000 --verify"
    })
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
public final class ImportCommand implements Callable<Integer> {
  private static final Duration POLL = Duration.ofMillis(50);
  private static final int POLLS_BETWEEN_SLOT_CHECKS = 20;

  @Spec CommandSpec spec;

  @Parameters(
      index = "0",
      paramLabel = "SOURCE",
      description = "An RDB or append-only file, or HOST:PORT of any node.")
  String source;

  @Parameters(index = "1", paramLabel = "TARGET", description = "HOST:PORT of any node.")
  Endpoint target;

  @Option(names = "--once", description = "End when the target has caught up.")
  boolean once;

  @Mixin TargetOptions options;

  @Mixin SourceOptions sourceAccess;

  @Override
  public Integer call() throws IOException {
    PrintWriter out = spec.commandLine().getOut();
    Optional<Endpoint> live = Endpoint.tryParse(source);
    if (live.isEmpty() || Files.exists(Path.of(source))) {
      FileImport file = new FileImport(DataFiles.at(Path.of(source)), SlotSet.ALL);
      options.importFiles(List.of(file), target, out);
    } else {
      importLive(Layout.of(live.get(), sourceAccess.read()), out);
    }
    return 0;
  }

  private void importLive(Layout from, PrintWriter out) throws IOException {
    if (!Collections.disjoint(from.runIds(), Layout.of(target, options.access.read()).runIds())) {
      throw new IOException("the source and the target are the same");
    }
    Layout to = options.layoutOf(target);
    if (to.clustered() && !Set.of(0).containsAll(from.databases())) {
      throw new IOException(
          "the source uses the databases " + from.databases() + ", and a cluster has only 0");
    }
    Signals.interruptThisThread();
    try (var running =
        new LiveImport(from, to, TargetContents.of(to, options.merge), out::println)) {
      try (var _ = new StatusLine(out, () -> status(running))) {
        watch(running, running::hasCopied);
        out.println("Copied " + Names.count(running.copiedKeys(), "key") + ".");
        if (!once) {
          follow(running, out);
        }
        running.catchUp();
      }
      running.requireSameSlots();
      out.println(target + " has caught up with " + source + ".");
      if (options.verify) {
        try (var verifier = new Verifier(running, from, to)) {
          verifier.run(options.merge).report(out);
        }
      }
    } catch (InterruptedException e) {
      throw new IOException("interrupted, so " + target + " may lack some of the data", e);
    }
  }

  private static void follow(LiveImport running, PrintWriter out) throws IOException {
    out.println("Following the source's changes. Ctrl-C ends the import.");
    try {
      watch(running, () -> false);
    } catch (InterruptedException e) {
      out.println("Taking the last writes.");
    }
  }

  private static void watch(LiveImport running, BooleanSupplier done)
      throws IOException, InterruptedException {
    for (int polls = 1; !done.getAsBoolean(); polls++) {
      running.check();
      if (polls % POLLS_BETWEEN_SLOT_CHECKS == 0) {
        running.checkSlotsIfReachable();
      }
      Thread.sleep(POLL);
    }
  }

  private static String status(LiveImport running) {
    if (!running.hasCopied()) {
      return "Copying: " + Names.count(running.copiedKeys(), "key") + " so far";
    }
    OptionalLong lag = running.lagBytes();
    return "Lag: " + (lag.isPresent() ? Names.count(lag.getAsLong(), "byte") : "unknown");
  }
}
