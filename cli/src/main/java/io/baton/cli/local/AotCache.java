package io.baton.cli.local;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The JDK's ahead-of-time cache: a file beside the jar, with the classes that a node loads and the
 * profiles of its hot code. It suits one build of Baton and one of the JDK, which its name gives.
 */
public final class AotCache {
  /** Making it takes two more JVMs, which must never be what runs a machine out of memory. */
  private static final long MIN_AVAILABLE_BYTES = 4L << 30;

  private AotCache() {}

  /** Where it is or would be, if Baton runs from its jar. bin/baton has the same rule. */
  public static Optional<Path> file() {
    String name = "baton-" + System.getProperty("java.runtime.version") + ".aot";
    return ServerProgram.jar().map(jar -> jar.resolveSibling(name));
  }

  /** The file, if it was made since the jar was. */
  public static Optional<Path> current() {
    long built = ServerProgram.jar().map(jar -> jar.toFile().lastModified()).orElse(0L);
    return file().filter(cache -> cache.toFile().lastModified() > built);
  }

  /** Has a process of low priority make it for later starts, if that is needed and harmless. */
  public static void makeIfMissing(long availableBytes) throws IOException {
    if (current().isEmpty()
        && availableBytes >= MIN_AVAILABLE_BYTES
        && file().filter(cache -> Files.isWritable(cache.getParent())).isPresent()) {
      var command = new ArrayList<>(List.of("nice", "-n", "19"));
      command.addAll(ServerProgram.batonCommand(List.of("prepare", "--if-missing")));
      new ProcessBuilder(command)
          .redirectErrorStream(true)
          .redirectOutput(ProcessBuilder.Redirect.DISCARD)
          .start();
    }
  }
}
