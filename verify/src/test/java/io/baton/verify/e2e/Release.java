package io.baton.verify.e2e;

import io.baton.verify.bench.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** An earlier release of Baton, from this repository's history. */
final class Release {
  /** Names a checkout or unpacked archive of the release, which saves building it. */
  private static final String BUILT_PROPERTY = "baton.release";

  private Release() {}

  /** Builds a commit in an empty directory, and gives the command that runs its {@code baton}. */
  static List<String> build(String commit, Path dir) throws IOException, InterruptedException {
    String built = System.getProperty(BUILT_PROPERTY);
    if (built == null) {
      String root = Tool.run(List.of("git", "rev-parse", "--show-toplevel"));
      Path archive = dir.resolve("source.tar");
      Tool.run(List.of("git", "-C", root, "archive", "--output", "" + archive, commit));
      Tool.run(List.of("tar", "-xf", "" + archive, "-C", "" + dir));
      Files.delete(archive);
    }
    String launcher = (built == null ? dir : Path.of(built)).resolve("bin/baton").toString();
    // The launcher builds its checkout on first use.
    Tool.run(List.of(launcher, "--version"));
    return List.of(launcher);
  }
}
