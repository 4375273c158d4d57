package io.baton.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.node.config.LogLevel;
import io.baton.node.config.Settings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class NodeLogTest {
  private Path file;
  private Settings settings;
  private NodeLog log;

  @BeforeEach
  void open(@TempDir Path dir) throws ServerException {
    file = dir.resolve("log");
    settings = Configuration.fromArguments(List.of("--dir", dir.toString(), "--logfile", "log"));
    log = new NodeLog(settings);
  }

  @Test
  void usersTextCannotStartALineOfItsOwn() throws Exception {
    log.info("name {}", "a\r\nb\033[2J\u2028");
    log.warn("failed", new IllegalStateException("c\nd"));

    List<String> lines = Files.readAllLines(file);
    assertThat(lines.get(0)).endsWith("Z notice name a\\x0d\\x0ab\\x1b[2J\\u2028");
    assertThat(lines.get(1)).endsWith("Z warning failed");
    assertThat(lines.subList(2, lines.size())).isNotEmpty().allMatch(line -> line.startsWith(" "));
  }

  @Test
  void levelFollowsConfigSet() throws Exception {
    log.debug("hidden");
    settings.configSet(List.of("loglevel", "verbose"));
    log.debug("shown");
    log.trace("hidden");
    settings.configSet(List.of("loglevel", "nothing"));
    log.error("hidden");

    assertThat(Files.readAllLines(file)).singleElement().asString().endsWith("verbose shown");
  }

  @Test
  void rotatedFileIsStartedAgain() throws Exception {
    log.info("first");
    Files.move(file, file.resolveSibling("log.1"));
    log.info("second");

    assertThat(Files.readAllLines(file)).singleElement().asString().endsWith("second");
  }

  @Test
  void entriesTakeTheFormThatIsSet() throws Exception {
    settings.configSet(List.of("log-format", "json", "log-timestamp-format", "milliseconds"));
    log.warn("a \"b\"\n");
    settings.configSet(List.of("log-format", "logfmt", "log-timestamp-format", "iso8601"));
    log.info("c");

    assertThat(Files.readAllLines(file))
        .map(line -> line.replaceAll("\\d+", "0").replace("-0:0\"", "+0:0\""))
        .containsExactly(
            "{\"pid\":0,\"timestamp\":\"0\",\"level\":\"warning\",\"message\":\"a"
                + " \\\"b\\\"\\\\x0a\"}",
            "pid=0 timestamp=\"0-0-0T0:0:0.0+0:0\" level=notice message=\"c\"");
  }

  @Test
  @EnabledOnOs(value = OS.LINUX, disabledReason = "needs Unix datagrams")
  void syslogGetsTheFacilityAndTheName() throws Exception {
    Path socket = file.resolveSibling("s");
    settings.load("syslog-facility", List.of("local3"));
    settings.load("syslog-ident", List.of("cache"));
    try (var sink = new DatagramSink(socket)) {
      Syslog.of(settings, socket.toString()).send(LogLevel.WARNING, "full");

      assertThat(sink.poll()).isEqualTo("<156>cache[" + ProcessHandle.current().pid() + "]: full");
    }
  }
}
