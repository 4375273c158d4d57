package io.baton.cli.demo;

import io.baton.net.FileTrees;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** A temporary directory for a demo, which is kept only if something went wrong in it. */
public final class DemoDirectory {
  /** A demo. It says whether all went well. */
  public interface Show {
    boolean run(Path dir) throws IOException, InterruptedException;
  }

  private DemoDirectory() {}

  public static boolean run(Show show, PrintStream out) throws IOException, InterruptedException {
    Path dir = Files.createTempDirectory("baton-demo");
    boolean keepLogs = true;
    try {
      keepLogs = !show.run(dir);
      return !keepLogs;
    } catch (InterruptedException e) {
      keepLogs = false;
      throw e;
    } finally {
      if (keepLogs) {
        out.println("The nodes' logs are in " + dir);
      } else {
        FileTrees.delete(dir);
      }
    }
  }
}
