package io.baton.cli.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URL;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** The command that starts a server, up to where its directives begin. */
public record ServerProgram(List<String> command) {
  /** Makes a Baton server save and stop when its standard input closes, as when its parent dies. */
  public static final String SUPERVISED_PROPERTY = "baton.supervised";

  /** A program such as {@code valkey-server}. */
  public static ServerProgram of(String... command) {
    return new ServerProgram(List.of(command));
  }

  /** This very Baton, with bin/baton's JVM options followed by these. */
  public static ServerProgram baton(String... jvmOptions) {
    var command = new ArrayList<String>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(standardOptions());
    if (List.of("amd64", "x86_64").contains(System.getProperty("os.arch"))) {
      command.add("-XX:UseAVX=2");
    }
    AotCache.current().ifPresent(cache -> command.add("-XX:AOTCache=" + cache));
    Stream.of(System.getenv().getOrDefault("BATON_JAVA_OPTS", "").split("\\s+", -1))
        .filter(option -> !option.isEmpty())
        .forEach(command::add);
    command.addAll(List.of(jvmOptions));
    command.add("-D" + SUPERVISED_PROPERTY + "=true");
    command.addAll(
        List.of("-cp", jar().map(Path::toString).orElse(System.getProperty("java.class.path"))));
    command.addAll(List.of("io.baton.cli.Main", "server"));
    return new ServerProgram(List.copyOf(command));
  }

  /** The command line of another of Baton's subcommands, in a JVM like a server's. */
  public static List<String> batonCommand(List<String> arguments) {
    var command = new ArrayList<>(baton().command());
    command.removeLast();
    command.addAll(arguments);
    return command;
  }

  /** This program run by one that replaces itself with it, such as {@code taskset -c 0}. */
  public ServerProgram under(String... wrapper) {
    return new ServerProgram(Stream.concat(Stream.of(wrapper), command.stream()).toList());
  }

  static Optional<Path> jar() {
    URL source = ServerProgram.class.getProtectionDomain().getCodeSource().getLocation();
    return Optional.of(Path.of(URI.create(source.toString())))
        .filter(path -> path.endsWith("baton.jar"));
  }

  private static List<String> standardOptions() {
    try (InputStream in = ServerProgram.class.getResourceAsStream("jvm.options")) {
      String text = new String(Objects.requireNonNull(in).readAllBytes(), UTF_8);
      return text.lines().filter(line -> line.startsWith("-")).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
