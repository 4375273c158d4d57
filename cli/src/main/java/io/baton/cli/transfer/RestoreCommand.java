package io.baton.cli.transfer;

import io.baton.runtime.Endpoint;
import io.baton.transfer.FileImporter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code baton restore}. */
@Command(
    name = "restore",
    description = {
      "Load a backup into a running cluster or server, of any number of shards.",
      "",
      "Every file is checked before anything is written.",
      ""
    })
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
public final class RestoreCommand implements Callable<Integer> {
  @Spec CommandSpec spec;

  @Parameters(index = "0", paramLabel = "DIR", description = "What baton backup wrote.")
  Path directory;

  @Parameters(index = "1", paramLabel = "TARGET", description = "HOST:PORT of any node.")
  Endpoint target;

  @Mixin TargetOptions options;

  @Override
  public Integer call() throws IOException {
    FileImporter.restore(directory, options.at(target), spec.commandLine().getOut());
    return 0;
  }
}
