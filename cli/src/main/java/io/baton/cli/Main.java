package io.baton.cli;

import java.security.Security;
import java.util.List;

/** The entry point. */
public final class Main {
  private static final String NAME_CACHE_SECONDS = "1";

  private Main() {}

  public static void main(String[] args) {
    List<String> arguments = List.of(args);
    ProcessTitle.hideSecrets(arguments);
    shortenNameCache();
    HeapTrimmer.start();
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

  /**
   * The JVM remembers an address for 30 s and a failed lookup for 10 s, while a restarted container
   * has a new address at once. It reads these settings before its first lookup, and never again.
   */
  private static void shortenNameCache() {
    String seconds = System.getProperty("sun.net.inetaddr.ttl", NAME_CACHE_SECONDS);
    Security.setProperty("networkaddress.cache.ttl", seconds);
    Security.setProperty(
        "networkaddress.cache.negative.ttl",
        System.getProperty("sun.net.inetaddr.negative.ttl", NAME_CACHE_SECONDS));
    // gRPC, between controllers, has a cache of its own.
    System.setProperty("networkaddress.cache.ttl", seconds);
  }
}
