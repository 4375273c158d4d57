package io.baton.verify.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.baton.cli.Main;
import io.baton.cli.local.NodeProcess;
import io.baton.cli.local.ServerProgram;
import io.baton.net.Ports;
import java.io.BufferedReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** bin/baton and the packaged jar, run through a link in another directory. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "uses GNU env and setsid")
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LauncherTest {
  @TempDir Path dir;

  @BeforeEach
  void linkLauncher() throws Exception {
    Path jar = Path.of(Main.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    // Otherwise the launcher would start a build of its own, under the running one.
    assumeTrue(jar.endsWith("cli/target/baton.jar"), "needs the jar, which mvn verify builds");
    Files.createSymbolicLink(
        dir.resolve("baton"), jar.resolveSibling("../../bin/baton").normalize());
  }

  /** JUnit warns of a link that it finds in a temporary directory. */
  @AfterEach
  void unlinkLauncher() throws Exception {
    Files.deleteIfExists(dir.resolve("baton"));
  }

  @Test
  void launcherBecomesTheServerWhichSavesOnSigtermAndLoadsAgain() throws Exception {
    Files.writeString(dir.resolve("my baton.conf"), "dbfilename mine.rdb\n");
    var program = ServerProgram.of("env", "--chdir=" + dir, "./baton", "server", "my baton.conf");

    try (var node = NodeProcess.start(program, dir.resolve("my data"))) {
      assertThat(node.info("server")).containsEntry("process_id", "" + node.pid());
      node.require("SET", "key", "value");

      node.stop();
      assertThat(node.dir().resolve("mine.rdb")).isNotEmptyFile();

      node.restart();
      assertThat(node.require("GET", "key").asText()).isEqualTo("value");
    }
  }

  /** A terminal signals the whole process group, so the nodes get Ctrl-C when their parent does. */
  @Test
  void devStopsCleanlyOnCtrlC() throws Exception {
    String port = "" + Ports.free(1).getFirst().client();
    // A build that runs in the background ignores SIGINT, and its children would inherit that.
    Process dev =
        new ProcessBuilder(
                "setsid",
                "env",
                "--default-signal=INT",
                "./baton",
                "dev",
                "--shards=1",
                "--replicas=0",
                "--port=" + port)
            .directory(dir.toFile())
            .redirectErrorStream(true)
            .start();
    try (BufferedReader output = dev.inputReader(UTF_8)) {
      assertThat(output.lines().anyMatch(line -> line.startsWith("Ready"))).isTrue();
      List<ProcessHandle> nodes = dev.children().toList();

      Programs.signal("INT", -dev.pid());

      assertThat(output.lines()).last().isEqualTo("Stopped. The data is saved in baton-dev.");
      assertThat(dev.waitFor()).isZero();
      assertThat(nodes).hasSize(1).noneMatch(ProcessHandle::isAlive);
      assertThat(dir.resolve("baton-dev", port, "dump.rdb")).isNotEmptyFile();
    } finally {
      dev.destroyForcibly();
    }
  }
}
