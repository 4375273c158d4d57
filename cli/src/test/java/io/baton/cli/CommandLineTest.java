package io.baton.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.cli.local.NodeProcess;
import io.baton.cli.local.Ports;
import io.baton.cli.local.ServerProgram;
import io.baton.net.RespClient;
import io.baton.protocol.runtime.Endpoint;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The commands as real processes. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class CommandLineTest {
  @TempDir Path dir;
  private final List<Process> started = new ArrayList<>();
  private int port;
  private int proxyPort;

  @BeforeEach
  void choosePort() throws IOException {
    port = Ports.free(1).getFirst().client();
  }

  @AfterEach
  void killLeftovers() {
    started.forEach(process -> process.destroyForcibly().onExit().join());
  }

  @Test
  void badDirectiveIsOneLineOnStandardError() throws Exception {
    assertThat(refusal("server", "--prot", "1")).isEqualTo("baton: '--prot 1': unknown directive");
  }

  @Test
  void damagedDataFileIsOneLineOnStandardError() throws Exception {
    Files.writeString(dir.resolve("dump.rdb"), "not a data file");

    assertThat(refusal("server", "--bind", Ports.HOST, "--port", "" + port)).contains("dump.rdb");
  }

  @Test
  void sigtermSaves() throws Exception {
    try (var node = NodeProcess.start(ServerProgram.baton(), dir)) {
      node.require("SET", "key", "value");
      node.process().toHandle().destroy();

      assertThat(node.process().waitFor()).isZero();
      assertThat(dir.resolve("dump.rdb")).isNotEmptyFile();
    }
  }

  @Test
  void stoppingANodeThatIsStillStartingIsNoFailure() throws Exception {
    try (var node = NodeProcess.launch(ServerProgram.baton(), dir, Ports.of(port), List.of())) {
      node.stop();

      assertThat(node.process().isAlive()).isFalse();
    }
  }

  @Test
  void devRefusesATakenPortBeforeItMakesItsDirectory() throws Exception {
    try (var _ = new ServerSocket(port, 1, InetAddress.ofLiteral(Ports.HOST))) {
      assertThat(refusal("dev", "--port", "" + port)).contains(port + ": Address already in use");
    }
    assertThat(dir).isEmptyDirectory();
  }

  @Test
  void devKeepsItsDataAndShapeAndLeavesNoOrphanEvenIfKilled() throws Exception {
    Process first = startDev("dev", "--shards=1", "--replicas=0", "--port=" + port);
    call("SET", "key", "value");
    ProcessHandle node = first.children().findFirst().orElseThrow();
    first.destroyForcibly();
    node.onExit().join();

    assertThat(refusal("dev", "--shards=2")).contains("made with --shards 1 --replicas 0");

    Process second = startDev("dev");
    assertThat(call("GET", "key")).isEqualTo("value");
    port = proxyPort;
    assertThat(call("INFO", "proxy", "keyspace")).contains("proxy_threads", "keys=1");
    second.toHandle().destroy();
    assertThat(second.waitFor()).isZero();
  }

  @Test
  @Tag("long")
  void aDemoEndsWithoutErrorOrLoss(String show) throws Exception {
    Process demo = run("demo", show, "--keys", "10000");

    assertThat(new String(demo.getInputStream().readAllBytes(), UTF_8))
        .containsPattern("Redirects +[1-9]")
        .contains("no error and no lost write");
    assertThat(demo.waitFor()).isZero();
  }

  private Process startDev(String... arguments) throws IOException {
    Process dev = run(arguments);
    String printed =
        dev.inputReader(UTF_8)
            .lines()
            .takeWhile(line -> !line.startsWith("Ready"))
            .collect(Collectors.joining("\n"));
    Matcher proxy = Pattern.compile("-p (\\d+) +\\(the proxy").matcher(printed);
    assertThat(proxy.find()).as(printed).isTrue();
    proxyPort = Integer.parseInt(proxy.group(1));
    return dev;
  }

  private String refusal(String... arguments) throws Exception {
    Process process = run(arguments);
    List<String> errors = process.errorReader(UTF_8).lines().toList();
    assertThat(errors).hasSize(1);
    assertThat(process.waitFor()).isEqualTo(1);
    return errors.getFirst();
  }

  private Process run(String... arguments) throws IOException {
    var command = new ArrayList<>(ServerProgram.baton().command());
    command.remove("server");
    command.addAll(List.of(arguments));
    started.add(new ProcessBuilder(command).directory(dir.toFile()).start());
    return started.getLast();
  }

  private String call(String... command) throws IOException {
    try (var client = RespClient.connect(new Endpoint(Ports.HOST, port), Duration.ofSeconds(10))) {
      return client.require(command).asText();
    }
  }
}
