package io.baton.verify.install;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.baton.net.Ports;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import io.baton.server.Peers;
import io.baton.verify.bench.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Builds the Containerfile on a Debian base, which it fetches. */
@Tag("long")
@EnabledOnOs(OS.LINUX)
class ImageTest {
  /** An engine's {@code --read-only}, with a volume, for the files of a mounted image. */
  private static final String RUN =
      "exec bwrap --die-with-parent --ro-bind $0 / --proc /proc --dev /dev --bind $1 /data --chdir"
          + " /data --unshare-user --uid $2 --clearenv --setenv PATH $3 \"${@:4}\"";

  @TempDir Path dir;

  @Test
  void theImageServesAClientWithoutRootOrAWritableRootFileSystem() throws Exception {
    assumeTrue(Tool.run(List.of("id", "-u")).equals("0"), "debootstrap needs root");
    Tool.run(
        List.of(
            Peers.executable("debootstrap").toString(),
            "--variant=minbase",
            "bookworm",
            dir + "/base"));
    String base = buildah("from", "scratch");
    buildah("add", "--quiet", base, dir + "/base", "/");
    buildah("commit", "--quiet", "--rm", base, "base");
    buildah(
        "build", "--isolation=chroot", "--build-arg=BASE=localhost/base", "--tag=baton", "../dist");

    JsonNode config =
        new ObjectMapper()
            .readTree(buildah("inspect", "--type=image", "baton"))
            .at("/OCIv1/config");
    assertThat(config.path("User").asInt()).isPositive();
    int port = Ports.free(1).getFirst().client();
    List<String> command =
        new ArrayList<>(
            List.of(
                "bash",
                "-c",
                RUN,
                buildah("mount", buildah("from", "localhost/baton")),
                Files.createDirectory(dir.resolve("data")).toString(),
                config.path("User").asText(),
                config.at("/Env/0").asText().replace("PATH=", "")));
    Stream.of("Entrypoint", "Cmd")
        .flatMap(field -> config.path(field).valueStream())
        .forEach(word -> command.add(word.asText()));
    command.addAll(List.of("--bind", Ports.HOST, "--port", "" + port));

    Process container =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(dir.resolve("log").toFile())
            .start();
    try {
      await()
          .atMost(Duration.ofMinutes(1))
          .ignoreExceptions()
          .untilAsserted(
              () -> {
                try (var client =
                    RespClient.connect(new Endpoint(Ports.HOST, port), Duration.ofSeconds(30))) {
                  assertThat(client.require("INCR", "visits").asLong()).isPositive();
                }
              });
      RuntimeArchive.terminate(container);
      assertThat(container.waitFor()).isZero();
      assertThat(dir.resolve("data/dump.rdb")).isNotEmptyFile();
    } finally {
      container.destroyForcibly();
    }
  }

  private String buildah(String... arguments) throws IOException, InterruptedException {
    return Tool.run(
        Stream.concat(
                Stream.of(
                    Peers.executable("buildah").toString(),
                    "--storage-driver=vfs",
                    "--root=" + dir + "/store",
                    "--runroot=" + dir + "/run"),
                Stream.of(arguments))
            .toList());
  }
}
