package io.baton.verify.bench;

import io.baton.cli.local.ServerProgram;
import io.baton.protocol.Version;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A server under measurement. */
enum Contender {
  BATON("Baton"),
  VALKEY("Valkey"),
  REDIS("Redis");

  /** What every server is given. The backlog is named because the defaults differ. */
  static final List<String> DIRECTIVES =
      List.of("--save", "", "--repl-diskless-sync-delay", "0", "--repl-backlog-size", "10mb");

  private final String label;

  Contender(String label) {
    this.label = label;
  }

  String label() {
    return label;
  }

  ServerProgram program() {
    return switch (this) {
      case BATON -> ServerProgram.baton();
      case VALKEY -> ServerProgram.of("valkey-server");
      case REDIS -> ServerProgram.of("redis-server");
    };
  }

  /** The same, for nodes in this directory whose stalls are to be attributed. */
  ServerProgram program(Path dir) {
    return this == BATON ? ServerProgram.baton(Safepoints.option(dir)) : program();
  }

  /** The name and version. Throws if the program is another, as Valkey's redis-server is. */
  String version() throws IOException, InterruptedException {
    if (this == BATON) {
      String options = Objects.requireNonNullElse(System.getenv("BATON_JAVA_OPTS"), "");
      return "Baton %s on Java %s %s".formatted(Version.BATON, Runtime.version(), options).strip();
    }
    String program = program().command().getFirst();
    String banner = Tool.run(List.of(program, "--version"));
    Matcher version = Pattern.compile(label + " server v=(\\S+)").matcher(banner);
    if (!version.lookingAt()) {
      throw new IOException("the " + program + " on the PATH is not " + label + ": " + banner);
    }
    return label + " " + version.group(1);
  }
}
