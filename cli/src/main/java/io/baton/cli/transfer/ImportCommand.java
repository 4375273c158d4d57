package io.baton.cli.transfer;

import io.baton.cli.access.SourceOptions;
import io.baton.cli.signal.Signals;
import io.baton.runtime.Endpoint;
import io.baton.transfer.FileImporter;
import io.baton.transfer.ImportTarget;
import io.baton.transfer.LiveImporter;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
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
      "  baton import old-redis:6379 127.0.0.1:7000 --verify",
      "  baton import old-queue:6379 127.0.0.1:7000 --database 3"
    })
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
public final class ImportCommand implements Callable<Integer> {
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

  @Option(
      names = "--database",
      paramLabel = "N",
      description = "Put the source's database 0 in this one, and leave the others alone.")
  @Nullable Integer database;

  @Mixin TargetOptions options;

  @Mixin SourceOptions sourceAccess;

  @Override
  public Integer call() throws IOException {
    PrintWriter out = spec.commandLine().getOut();
    if (database != null && database < 0) {
      throw new IOException("--database cannot be negative");
    }
    ImportTarget into = database == null ? options.at(target) : options.at(target).into(database);
    Optional<Endpoint> live = Endpoint.tryParse(source);
    if (live.isEmpty() || Files.exists(Path.of(source))) {
      FileImporter.importFile(Path.of(source), into, out);
    } else {
      var importer = LiveImporter.prepare(live.get(), sourceAccess.read(), into);
      Signals.interruptThisThread();
      importer.run(once, out);
    }
    return 0;
  }
}
