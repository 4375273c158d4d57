package io.baton.cli;

import java.util.List;

/** The entry point. */
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    List<String> arguments = List.of(args);
    // A server parses its own arguments, and starts sooner without loading picocli.
    boolean server =
        args.length > 0
            && args[0].equals("server")
            && !arguments.contains("--help")
            && !arguments.contains("-h")
            && !arguments.contains("--version")
            && !arguments.contains("-V");
    System.exit(
        server
            ? ServerCommand.run(arguments.subList(1, args.length))
            : BatonCommand.commandLine().execute(args));
  }
}
