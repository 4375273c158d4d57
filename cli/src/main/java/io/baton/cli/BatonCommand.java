package io.baton.cli;

import io.baton.protocol.Version;
import java.io.IOException;
import java.nio.file.FileSystemException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.HelpCommand;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ScopeType;

@Command(
    name = "baton",
    description =
        "A Redis- and Valkey-compatible clustered store whose maintenance goes unnoticed.",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    sortOptions = false,
    versionProvider = BatonCommand.VersionLine.class,
    subcommands = {ServerCommand.class, DevCommand.class, DemoCommand.class, HelpCommand.class})
final class BatonCommand {
  private BatonCommand() {}

  static CommandLine commandLine() {
    return new CommandLine(new BatonCommand())
        .setExpandAtFiles(false)
        .setExecutionExceptionHandler(
            (exception, command, _) -> {
              if (!(exception instanceof IOException)) {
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
