package io.baton.cli;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.node.config.Directives;
import io.baton.node.config.ProcessDirectives;
import io.baton.node.config.SecurityDirectives;
import io.baton.node.config.Settings;
import io.baton.server.Option;
import java.io.IOException;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Takes secrets out of the command line that {@code ps} shows to every user, or puts a title there.
 * The kernel reads that line from the process's own memory, so it is overwritten there. The JVM has
 * its own copy.
 */
final class ProcessTitle {
  /** The places of arg_start and arg_end among the fields of /proc/self/stat after the name. */
  private static final int ARG_START_FIELD = 45;

  private static final int ARG_END_FIELD = 46;

  private ProcessTitle() {}

  static void hideSecrets(List<String> arguments) {
    // Only a server takes secrets as arguments. The other commands read them from files.
    if (arguments.isEmpty()
        || !arguments.getFirst().equals("server")
        || withoutSecrets(arguments).equals(arguments)) {
      return;
    }
    try {
      MemorySegment line = line();
      String shown = new String(line.toArray(JAVA_BYTE), ISO_8859_1);
      byte[] hidden =
          String.join("\0", withoutSecrets(List.of(shown.split("\0", -1)))).getBytes(ISO_8859_1);
      line.fill((byte) 0).copyFrom(MemorySegment.ofArray(hidden));
    } catch (IOException e) {
      System.err.println(
          "baton: other users can see the secrets on this command line, since it cannot be changed:"
              + " "
              + e.getMessage());
    }
  }

  /** With set-proc-title, shows proc-title-template from now on, as far as it fits. */
  static void follow(Settings settings) {
    if (!settings.get(ProcessDirectives.SET_PROC_TITLE)) {
      return;
    }
    try {
      MemorySegment line = line();
      Runnable show =
          () -> {
            byte[] title = titleOf(settings).getBytes(UTF_8);
            line.fill((byte) 0)
                .copyFrom(
                    MemorySegment.ofArray(title)
                        .asSlice(0, Math.min(title.length, line.byteSize() - 1)));
          };
      show.run();
      Stream.of(
              ProcessDirectives.PROC_TITLE_TEMPLATE,
              Directives.BIND,
              Directives.PORT,
              SecurityDirectives.TLS_PORT)
          .forEach(directive -> settings.onChange(directive, show));
    } catch (IOException e) {
      System.err.println("baton: cannot set the process's title: " + e.getMessage());
    }
  }

  static String titleOf(Settings settings) {
    int port = settings.get(Directives.PORT);
    int tlsPort = settings.get(SecurityDirectives.TLS_PORT);
    String socket = settings.get(ProcessDirectives.UNIXSOCKET);
    List<String> hosts = settings.get(Directives.BIND);
    String address =
        hosts.isEmpty() || port + tlsPort == 0
            ? "unixsocket:" + socket
            : hosts.getFirst() + ":" + (port == 0 ? tlsPort : port);
    return settings
        .get(ProcessDirectives.PROC_TITLE_TEMPLATE)
        .replace("{title}", "baton-server")
        .replace("{listen-addr}", address)
        .replace("{server-mode}", settings.isClustered() ? "[cluster]" : "")
        .replace("{port}", "" + port)
        .replace("{tls-port}", "" + tlsPort)
        .replace("{unixsocket}", socket)
        .replace("{config-file}", Objects.toString(settings.file(), "-"))
        .strip();
  }

  /** The names of secret directives stay, and their values go. */
  static List<String> withoutSecrets(List<String> words) {
    int start = words.indexOf("server") + 1;
    List<String> kept = new ArrayList<>(words.subList(0, start));
    for (Option option : Option.allIn(words.subList(start, words.size()))) {
      kept.addAll(isSecret(option.name()) ? List.of("--" + option.name()) : option.arguments());
    }
    return kept;
  }

  /** A user's rules hold its passwords, and a command's new name serves as one. */
  private static boolean isSecret(String directive) {
    return SecurityDirectives.secretNamed(directive).isPresent()
        || directive.equalsIgnoreCase("user")
        || directive.equalsIgnoreCase("rename-command");
  }

  private static MemorySegment line() throws IOException {
    return System.getProperty("os.name").startsWith("Mac") ? lineOnMac() : lineOnLinux();
  }

  private static MemorySegment lineOnLinux() throws IOException {
    String stat = Files.readString(Path.of("/proc/self/stat"), ISO_8859_1);
    String[] fields = stat.substring(stat.lastIndexOf(')') + 2).strip().split(" ", -1);
    if (fields.length <= ARG_END_FIELD || fields[ARG_START_FIELD].equals("0")) {
      throw new IOException("the kernel does not say where it is");
    }
    long start = Long.parseUnsignedLong(fields[ARG_START_FIELD]);
    long end = Long.parseUnsignedLong(fields[ARG_END_FIELD]);
    return MemorySegment.ofAddress(start).reinterpret(end - start);
  }

  /** The words lie one after another, from the first entry of argv to the end of the last. */
  private static MemorySegment lineOnMac() throws IOException {
    int count = variable("_NSGetArgc").get(JAVA_INT, 0);
    MemorySegment argv =
        variable("_NSGetArgv").get(ADDRESS, 0).reinterpret(count * ADDRESS.byteSize());
    MemorySegment first = argv.getAtIndex(ADDRESS, 0);
    MemorySegment last = argv.getAtIndex(ADDRESS, count - 1).reinterpret(Integer.MAX_VALUE);
    long end = last.address() + last.getString(0, ISO_8859_1).length() + 1;
    return first.reinterpret(end - first.address());
  }

  /** Calls a C function that gives the address of a variable. */
  private static MemorySegment variable(String function) throws IOException {
    Linker linker = Linker.nativeLinker();
    try {
      var address =
          (MemorySegment)
              linker
                  .downcallHandle(
                      linker.defaultLookup().findOrThrow(function), FunctionDescriptor.of(ADDRESS))
                  .invokeExact();
      return address.reinterpret(ADDRESS.byteSize());
    } catch (Throwable e) {
      throw new IOException("cannot call " + function, e);
    }
  }
}
