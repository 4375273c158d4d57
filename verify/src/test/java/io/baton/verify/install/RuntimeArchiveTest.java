package io.baton.verify.install;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.baton.net.Ports;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import io.baton.server.Peers;
import io.baton.verify.bench.Tool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
class RuntimeArchiveTest {
  @TempDir static Path dir;

  private static RuntimeArchive archive;

  @BeforeAll
  static void unpack() throws Exception {
    Peers.executable("bwrap");
    archive = RuntimeArchive.unpack(dir);
  }

  @Test
  void itStartsFromItsCacheWhereverItIsUnpacked() throws Exception {
    assertThat(
            Tool.run(
                archive.confine(
                    List.of("--setenv", "BATON_JAVA_OPTS", "-Xlog:class+load"),
                    List.of("baton", "--version"))))
        .contains("io.baton.cli.Main source: shared objects file");
  }

  /**
   * That takes a node, the controller and the proxy, with no other place to write than their own.
   */
  @Test
  void devServesAClientWithNoJavaOnTheMachine(@TempDir Path data) throws Exception {
    int port = Ports.free(1).getFirst().client();
    Path log = dir.resolve("dev.log");
    Process dev =
        new ProcessBuilder(
                archive.confine(
                    List.of("--bind", data.toString(), "/data", "--chdir", "/data"),
                    List.of("baton", "dev", "--shards=1", "--replicas=0", "--port=" + port)))
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> !dev.isAlive() || Files.readString(log).contains("Ctrl-C"));
      assertThat(log).content().contains("Ctrl-C");
      try (var client =
          RespClient.connect(new Endpoint(Ports.HOST, port), Duration.ofSeconds(30))) {
        client.require("SET", "key", "value");
        assertThat(client.require("GET", "key").asText()).isEqualTo("value");
      }
      RuntimeArchive.terminate(dev);
      assertThat(dev.waitFor()).as(Files.readString(log)).isZero();
    } finally {
      dev.destroyForcibly();
    }
  }

  @Test
  @Tag("long")
  void theDemoRunsWithNoJavaOnTheMachine() throws Exception {
    assertThat(
            Tool.run(
                archive.confine(
                    List.of("--tmpfs", "/tmp"), List.of("baton", "demo", "--keys", "20000"))))
        .containsIgnoringCase("lost");
  }
}
