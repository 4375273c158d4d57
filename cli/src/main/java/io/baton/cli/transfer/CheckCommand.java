package io.baton.cli.transfer;

import io.baton.transfer.FileCheck;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code baton check}. */
@Command(
    name = "check",
    description = {
      "Read an RDB or append-only file through, and say what it holds.",
      "",
      "It changes nothing. The exit code is 1 if the file is damaged or torn.",
      ""
    })
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
public final class CheckCommand implements Callable<Integer> {
  @Spec CommandSpec spec;

  @Parameters(paramLabel = "FILE", description = "A file, a manifest, or appendonlydir.")
  Path file;

  @Override
  public Integer call() throws IOException {
    FileCheck.run(file, spec.commandLine().getOut());
    return 0;
  }
}
