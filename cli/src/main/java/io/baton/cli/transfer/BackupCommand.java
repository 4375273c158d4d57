package io.baton.cli.transfer;

import io.baton.cli.access.AccessOptions;
import io.baton.runtime.Endpoint;
import io.baton.transfer.BackupWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code baton backup}. */
@Command(
    name = "backup",
    description = {
      "Save a whole cluster, or a standalone server, into a directory here.",
      "",
      "Every primary sends a snapshot while it serves. Slots must not move meanwhile.",
      ""
    })
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
public final class BackupCommand implements Callable<Integer> {
  @Spec CommandSpec spec;

  @Parameters(index = "0", paramLabel = "NODE", description = "HOST:PORT of any node.")
  Endpoint node;

  @Parameters(index = "1", paramLabel = "DIR", description = "A new or empty directory.")
  Path directory;

  @Mixin AccessOptions access;

  @Override
  public Integer call() throws IOException, InterruptedException {
    BackupWriter.save(node, access.read(), directory, spec.commandLine().getOut());
    return 0;
  }
}
