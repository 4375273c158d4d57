package io.baton.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.attribute.PosixFilePermission.OWNER_EXECUTE;
import static java.nio.file.attribute.PosixFilePermission.OWNER_READ;
import static java.nio.file.attribute.PosixFilePermission.OWNER_WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.baton.cli.local.NodeProcess;
import io.baton.cli.local.ServerProgram;
import io.baton.controller.http.ControllerClient;
import io.baton.controller.model.Request;
import io.baton.net.Ports;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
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
  @EnabledOnOs(value = OS.LINUX, disabledReason = "reads /proc")
  void aPasswordAmongTheArgumentsWorksButIsNotShown() throws Exception {
    Process node = run("server", "--bind", Ports.HOST, "--requirepass", "hush", "--port=" + port);
    await()
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptions()
        .until(() -> call("AUTH", "hush").equals("OK"));

    assertThat(Files.readString(Path.of("/proc/" + node.pid() + "/cmdline")))
        .contains("--requirepass\0--port=" + port)
        .doesNotContain("hush");
  }

  @Test
  @EnabledOnOs(value = OS.LINUX, disabledReason = "reads /proc")
  void aDaemonServesOnceItsStarterHasEnded() throws Exception {
    String[] arguments = {
      "server",
      "--bind",
      Ports.HOST,
      "--port=" + port,
      "--daemonize yes",
      "--pidfile pid",
      "--set-proc-title yes",
      "--server-cpulist 0",
      "--save \"\""
    };
    assertThat(run(arguments).waitFor()).isZero();
    ProcessHandle daemon =
        ProcessHandle.of(Long.parseLong(Files.readString(dir.resolve("pid")).strip()))
            .orElseThrow();
    try {
      assertThat(call("PING")).isEqualTo("PONG");
      Path process = Path.of("/proc/" + daemon.pid());
      assertThat(Files.readString(process.resolve("cmdline")))
          .startsWith("baton-server 127.0.0.1:" + port + "\0");
      try (Stream<Path> threads = Files.list(process.resolve("task"))) {
        assertThat(threads)
            .anySatisfy(
                thread ->
                    assertThat(thread.resolve("status"))
                        .content()
                        .contains("baton-node", "Cpus_allowed_list:\t0\n"));
      }
      assertThat(refusal(arguments)).contains("Address already in use");
    } finally {
      daemon.destroyForcibly();
    }
  }

  @Test
  @EnabledOnOs(value = OS.LINUX, disabledReason = "uses 127.0.0.2")
  void aNameThatAppearsOrChangesIsFollowed() throws Exception {
    Path hosts = Files.writeString(dir.resolve("hosts"), "127.0.0.1 localhost\n");
    try (var node = NodeProcess.start(ServerProgram.baton("-Djdk.net.hosts.file=" + hosts), dir);
        var client = node.connect()) {
      client.require("SET", "key", "value");
      String[] dial = {"MIGRATE", "peer.test", "" + port, "key", "0", "100"};
      client.call(dial);

      for (String address : List.of("127.0.0.1", "127.0.0.2")) {
        try (var peer = new ServerSocket(port, 50, InetAddress.ofLiteral(address))) {
          peer.setSoTimeout(1);
          Files.writeString(hosts, address + " peer.test\n");
          // Left to itself, the JVM would keep the failure for 10 s and the address for 30 s.
          await()
              .atMost(Duration.ofSeconds(9))
              .ignoreException(SocketTimeoutException.class)
              .untilAsserted(
                  () -> {
                    client.call(dial);
                    peer.accept().close();
                  });
        }
      }
    }
  }

  @Test
  void aControllerWithAPasswordMakesATokenThatOnlyItsOwnerFindsAndSendsOnlyToIt() throws Exception {
    Files.writeString(dir.resolve("password"), "hush\n");
    Process controller = run("controller", "--port=" + port, "--password-file=password");
    Process owner = run("cluster", "controllers", "--controller=" + Ports.HOST + ":" + port);
    assertThat(controller.errorReader(UTF_8).lines().anyMatch(line -> line.contains("Serving")))
        .isTrue();
    Path file = dir.resolve("state/baton/controller-token");
    List<Endpoint> member = List.of(new Endpoint(Ports.HOST, port));

    assertThat(owner.waitFor()).isZero();
    assertThat(Files.getPosixFilePermissions(file)).containsOnly(OWNER_READ, OWNER_WRITE);
    try (var stranger = new ControllerClient(member, "", Duration.ZERO)) {
      assertThatThrownBy(() -> stranger.plan(new Request.Adopt(Ports.HOST + ":" + port)))
          .hasMessageContaining("token is missing");
    }

    controller.destroyForcibly().onExit().join();
    try (var successor = new ServerSocket(port, 1, InetAddress.ofLiteral(Ports.HOST))) {
      run("cluster", "controllers", "--controller=" + Ports.HOST + ":" + port);
      try (Socket asked = successor.accept()) {
        var lines =
            new BufferedReader(new InputStreamReader(asked.getInputStream(), UTF_8)).lines();
        assertThat(lines.takeWhile(line -> !line.isEmpty()))
            .isNotEmpty()
            .noneMatch(line -> line.contains("Bearer"));
      }
    }
  }

  @Test
  void devLeavesNodesAloneWhoseClusterFileIsLost() throws Exception {
    Files.createDirectories(dir.resolve("baton-dev/" + port));

    assertThat(refusal("dev", "--shards=1", "--replicas=0", "--port=" + port))
        .contains("cluster.properties is missing");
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
    assertThat(Files.getPosixFilePermissions(dir.resolve("baton-dev")))
        .containsOnly(OWNER_READ, OWNER_WRITE, OWNER_EXECUTE);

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
    if (arguments[0].equals("server")) {
      command.remove("-D" + ServerProgram.SUPERVISED_PROPERTY + "=true");
      command.add(1, "-Dbaton.skipWarmUp=true");
    }
    command.addAll(List.of(arguments));
    var builder = new ProcessBuilder(command).directory(dir.toFile());
    builder.environment().put("XDG_STATE_HOME", dir.resolve("state").toString());

    started.add(builder.start());
    return started.getLast();
  }

  private String call(String... command) throws IOException {
    try (var client = RespClient.connect(new Endpoint(Ports.HOST, port), Duration.ofSeconds(10))) {
      return client.require(command).asText();
    }
  }
}
