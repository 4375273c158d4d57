package io.baton.verify.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.baton.cli.local.NodeProcess;
import io.baton.cli.local.ServerProgram;
import io.baton.node.config.Settings;
import io.baton.protocol.Version;
import io.baton.server.Configuration;
import io.baton.verify.bench.Tool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The archive that {@code mvn package} makes, unpacked outside the checkout. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "uses GNU env")
class ArchiveTest {
  @TempDir static Path dir;

  private static Path home;

  @BeforeAll
  static void unpack() throws Exception {
    String name = "baton-" + Version.BATON;
    Path archive = Path.of("..", "dist", "target", name + ".tar.gz");
    assumeTrue(Files.exists(archive), "needs the archive, which mvn verify builds");
    Path place = Files.createDirectory(dir.resolve("with space"));
    Tool.run(List.of("tar", "-xf", archive.toString(), "-C", place.toString()));
    home = place.resolve(name);
  }

  @Test
  void theExampleConfigurationStartsANodeAsTheUnitWould() throws Exception {
    String start =
        Files.readAllLines(home.resolve("etc/baton@.service")).stream()
            .filter(line -> line.startsWith("ExecStart="))
            .findFirst()
            .orElseThrow();
    String[] command =
        Stream.of(start.replace("ExecStart=", "env --chdir=/ ").split(" ", -1))
            .map(
                word ->
                    word.replace("/opt/baton", "" + home)
                        .replace("/etc/baton/%i", home + "/etc/baton"))
            .toArray(String[]::new);
    try (var node = NodeProcess.start(ServerProgram.of(command), dir.resolve("data"))) {
      node.require("SET", "key", "value");
      node.stop();
      assertThat(node.dir().resolve("dump.rdb")).isNotEmptyFile();
    }
  }

  @Test
  void everyExampleInItIsADirective() throws Exception {
    Path secret = Files.writeString(dir.resolve("password"), "secret");
    String uncommented =
        Files.readString(home.resolve("etc/baton.conf"))
            .replaceAll("(?m)^# (?=[a-z])", "")
            .replace("/etc/baton/password", secret.toString());
    Path file = Files.writeString(dir.resolve("all.conf"), uncommented);
    Settings settings = Configuration.fromArguments(List.of(file.toString()));
    assertThat(settings.conflicts()).isEmpty();
    assertThat(settings.ignored()).isEmpty();
    assertThat(settings.encryptsPeers()).isTrue();
  }

  @Test
  void theShellCompletesSubcommands() throws Exception {
    String script =
        ". \"$0\"; COMP_WORDS=(baton cluster add-s); COMP_CWORD=2; COMP_LINE='baton cluster add-s';"
            + " _complete_baton 2>/dev/null; echo \"${COMPREPLY[@]}\"";
    assertThat(Tool.run(List.of("bash", "-c", script, home + "/etc/completion.bash")))
        .isEqualTo("add-shard");
  }
}
