package io.baton.cli;

import io.baton.cli.cluster.ClusterCommand;
import io.baton.controller.model.Addresses;
import io.baton.controller.model.Refusal;
import io.baton.protocol.Version;
import io.baton.protocol.runtime.Endpoint;
import java.io.IOException;
import java.nio.file.FileSystemException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.HelpCommand;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.TypeConversionException;

@Command(
    name = "baton",
    description =
        "A Redis- and Valkey-compatible clustered store whose maintenance goes unnoticed.",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    sortOptions = false,
    versionProvider = BatonCommand.VersionLine.class,
    subcommands = {
      ServerCommand.class,
      ControllerCommand.class,
      ClusterCommand.class,
      DevCommand.class,
      DemoCommand.class,
      HelpCommand.class
    })
final class BatonCommand {
  private BatonCommand() {}

  static CommandLine commandLine() {
    return new CommandLine(new BatonCommand())
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .registerConverter(
            Endpoint.class,
            text ->
                Addresses.tryParse(text)
                    .orElseThrow(
                        () -> new TypeConversionException("'" + text + "' is not HOST:PORT")))
        .setExecutionExceptionHandler(
            (exception, command, _) -> {
              if (!(exception instanceof IOException || exception instanceof Refusal)) {
                throw exception;
              }
              // A file system exception's message is often just a path; its class is the cause.
              Object cause =
                  exception instanceof FileSystemException ? exception : exception.getMessage();
              command.getErr().println("baton: " + cause);
              return 1;
            });
  }

  static final class VersionLine implements IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"baton " + Version.BATON};
    }
  }
}
