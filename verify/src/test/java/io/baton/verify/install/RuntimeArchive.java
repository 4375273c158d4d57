package io.baton.verify.install;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.baton.protocol.Version;
import io.baton.verify.bench.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The archive that has its own Java runtime, unpacked. */
record RuntimeArchive(Path home) {
  private static final String NAME = "baton-" + Version.BATON;

  /** Skips the test if the archive has not been built. */
  static RuntimeArchive unpack(Path dir) throws IOException, InterruptedException {
    Path file =
        Path.of(
            "..",
            "dist",
            "target",
            NAME + "-linux-" + Tool.run(List.of("uname", "-m")) + ".tar.gz");
    assumeTrue(Files.exists(file), "needs the archive, which mvn verify builds");
    Tool.run(List.of("tar", "-xf", file.toString(), "-C", dir.toString()));
    return new RuntimeArchive(dir.resolve(NAME));
  }

  /**
   * A command as the image would run it: not as root, on a read-only root file system that has no
   * other Java. Only the machine's {@code /usr} stands in for the base image.
   *
   * @param options further ones for Bubblewrap, such as mounts
   */
  List<String> confine(List<String> options, List<String> command) {
    List<String> all =
        new ArrayList<>(
            List.of(
                ("bwrap --die-with-parent --unshare-user --uid 10001 --gid 10001 --clearenv"
                        + " --setenv PATH /opt/baton/bin:/usr/bin --ro-bind /usr /usr --proc /proc"
                        + " --dev /dev --symlink usr/bin /bin --symlink usr/lib /lib --symlink"
                        + " usr/lib64 /lib64")
                    .split(" ", -1)));
    if (Files.isDirectory(Path.of("/usr/lib/jvm"))) {
      all.addAll(List.of("--tmpfs", "/usr/lib/jvm"));
    }
    all.addAll(List.of("--ro-bind", home.toString(), "/opt/baton"));
    all.addAll(options);
    all.addAll(List.of("--remount-ro", "/"));
    all.addAll(command);
    return all;
  }

  /** Sends SIGTERM to the confined command, which Bubblewrap would not pass it on to. */
  static void terminate(Process sandbox) {
    sandbox.children().forEach(ProcessHandle::destroy);
  }
}
