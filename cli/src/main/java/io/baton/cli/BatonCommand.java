package io.baton.cli;

import io.baton.cli.cluster.ClusterCommand;
import io.baton.cli.transfer.BackupCommand;
import io.baton.cli.transfer.CheckCommand;
import io.baton.cli.transfer.ImportCommand;
import io.baton.cli.transfer.RestoreCommand;
import io.baton.controller.model.Refusal;
import io.baton.protocol.Version;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.AutoComplete.GenerateCompletion;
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
      ProxyCommand.class,
      GatewayCommand.class,
      DoctorCommand.class,
      EstimateCommand.class,
      ImportCommand.class,
      BackupCommand.class,
      RestoreCommand.class,
      CheckCommand.class,
      DevCommand.class,
      DemoCommand.class,
      PrepareCommand.class,
      GenerateCompletion.class,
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
                Endpoint.tryParse(text)
                    .orElseThrow(
                        () -> new TypeConversionException("'" + text + "' is not HOST:PORT")))
        .registerConverter(Duration.class, BatonCommand::duration)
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

  private static Duration duration(String text) {
    Matcher parts = Pattern.compile("(\\d{1,7})(ms|s|m|h|)").matcher(text.toLowerCase(Locale.ROOT));
    if (!parts.matches()) {
      throw new TypeConversionException(
          "'" + text + "' is not a duration such as 500ms, 30s or 5m");
    }
    long amount = Long.parseLong(parts.group(1));
    return switch (parts.group(2)) {
      case "ms" -> Duration.ofMillis(amount);
      case "m" -> Duration.ofMinutes(amount);
      case "h" -> Duration.ofHours(amount);
      default -> Duration.ofSeconds(amount);
    };
  }

  static final class VersionLine implements IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"baton " + Version.BATON};
    }
  }
}
