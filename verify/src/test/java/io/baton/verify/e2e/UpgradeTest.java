package io.baton.verify.e2e;

import static io.baton.server.Servers.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.baton.cli.local.NodeProcess;
import io.baton.cli.local.ServerProgram;
import io.baton.net.Access;
import io.baton.net.Ports;
import io.baton.protocol.peer.Credentials;
import io.baton.protocol.peer.GroupStatus;
import io.baton.protocol.resp.Reply;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import io.baton.server.Servers;
import io.baton.verify.bench.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** This build takes over the files, a running cluster and a running group of the first release. */
@Tag("long")
@Timeout(900)
class UpgradeTest {
  private static final String FIRST_RELEASE = "daf2c3b";
  private static final String PASSWORD = "hush";
  private static final Access ADMIN = new Access(new Credentials("default", PASSWORD), null);
  private static final List<String> CURRENT = ServerProgram.batonCommand(List.of());
  private static final String SCRIPT = "return(7)";

  /** A write, and the reads that show its effect. A # stands for the round. */
  private static final List<List<String>> SAMPLES =
      List.of(
          List.of("SET string# value PXAT 99999999999999", "GET string#", "PEXPIRETIME string#"),
          List.of("INCRBY counter 1000", "GET counter"),
          List.of("RPUSH list# a b c", "LRANGE list# 0 -1"),
          List.of("SADD set# 1 2 3", "SMISMEMBER set# 1 2 3 4"),
          List.of("ZADD sorted# 1.5 a 2 b", "ZRANGE sorted# 0 -1 WITHSCORES"),
          List.of("HSET hash# a 1 b 2", "HMGET hash# a b"),
          List.of("HPEXPIREAT hash# 99999999999999 FIELDS 1 a", "HPEXPIRETIME hash# FIELDS 2 a b"),
          List.of("XADD stream# 1-1 a b", "XRANGE stream# - +"),
          List.of("XGROUP CREATE stream# readers 0"),
          List.of("XREADGROUP GROUP readers one STREAMS stream# >", "XPENDING stream# readers"),
          List.of("PFADD sketch# a b c", "PFCOUNT sketch#"));

  private static List<String> release;

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path dir;

  private final List<Process> processes = new ArrayList<>();

  @BeforeAll
  static void buildRelease(@TempDir Path checkout) throws Exception {
    release = Release.build(FIRST_RELEASE, checkout);
  }

  @AfterEach
  void killProcesses() {
    processes.forEach(process -> process.destroyForcibly().onExit().join());
  }

  @Test
  void theFilesOfAStandaloneGroupOpenWhole() throws Exception {
    List<Ports> ports = Ports.free(3);
    Path aclFile = Files.createFile(dir.resolve("users.acl"));
    NodeProcess logging = start(release, ports.get(0), "appendonly yes", "save ''");
    NodeProcess saving =
        start(
            release,
            ports.get(1),
            "aclfile " + aclFile,
            "replicaof " + Ports.HOST + " " + ports.get(0).client());
    write(logging, 1);
    call(logging, "SCRIPT LOAD " + SCRIPT);
    call(
        logging,
        "FUNCTION LOAD",
        "#!lua name=kept\n"
            + "server.register_function{function_name='f', callback=function() return 8 end,"
            + " flags={'no-writes'}}");
    call(logging, "BGREWRITEAOF");
    eventually(() -> assertThat(info(logging)).contains("aof_rewrite_in_progress:0"));
    awaitCaughtUp(saving, logging);
    call(logging, "FAILOVER");
    awaitCaughtUp(logging, saving);
    write(saving, 2);
    awaitCaughtUp(logging, saving);
    for (NodeProcess node : List.of(logging, saving)) {
      call(node, "ACL SETUSER app on >word %R~cart:* &news +@read (+set ~own)");
      call(node, "CONFIG SET maxmemory 77mb");
      call(node, "CONFIG REWRITE");
    }
    call(saving, "ACL SAVE");
    List<String> data = read(saving);
    String user = call(saving, "ACL GETUSER app").toString();
    run(release, "backup", saving.endpoint(), dir.resolve("backup"), login());
    logging.stop();
    saving.stop();
    assertThat(contentOf(logging, ".incr.aof")).contains("#baton1 at ");
    assertThat(contentOf(saving, "dump.rdb")).contains("baton-format");

    // The replica comes first, so that no sync can make up for what its files lack.
    NodeProcess replica = restart(logging, "slave", data, user);
    NodeProcess primary = restart(saving, "master", data, user);
    awaitCaughtUp(replica, primary);
    assertThat(info(primary)).contains("sync_full:0");

    // What this build appends to the old files must load as well.
    write(primary, 3);
    awaitCaughtUp(replica, primary);
    List<String> more = read(primary);
    replica.stop();
    primary.stop();
    restart(replica, "slave", more, user);

    NodeProcess restored = start(CURRENT, ports.get(2));
    run(CURRENT, "restore --verify", dir.resolve("backup"), restored.endpoint(), login());
    assertThat(read(restored)).isEqualTo(data);
  }

  @Test
  void aClusterWithAPasswordIsUpgradedNodeByNodeUnderLoad() throws Exception {
    List<NodeProcess> nodes = new ArrayList<>();
    for (Ports ports : Ports.free(6)) {
      nodes.add(start(release, ports, "cluster-enabled yes", "appendonly yes"));
    }
    Endpoint seed = nodes.getFirst().endpoint();
    Endpoint api = Servers.freeEndpoint();
    String controller = "--controller " + api + " " + token();
    Process oldController = startController(release, api);
    String addresses = nodes.stream().map(node -> "" + node.endpoint()).collect(joining(" "));
    run(release, "cluster create --replicas 1 --yes", addresses, controller);
    List<String> ids = ids(nodes);

    try (var traffic = new CheckedTraffic(StockClient.jedis(seed, PASSWORD))) {
      traffic.awaitFullLap();
      run(release, "cluster move 0-2000 --yes --to", nodes.get(1).endpoint(), controller);
      String jobs = run(release, "cluster jobs", controller);
      oldController.destroy();
      oldController.waitFor();
      startController(CURRENT, api);
      assertThat(firstWords(run(CURRENT, "cluster jobs", controller)))
          .hasSize(3)
          .isEqualTo(firstWords(jobs));

      restartAll(nodes, controller, traffic::awaitFullLap);

      run(CURRENT, "cluster move 0-2000 --yes --to", seed, controller);
      traffic.awaitFullLap();
    }

    assertThat(ids(nodes)).isEqualTo(ids);
    for (NodeProcess node : nodes) {
      eventually(
          () ->
              assertThat(call(node, "CLUSTER INFO").asText())
                  .contains("cluster_state:ok", "cluster_nodes_unauthenticated:0"));
      assertThat(contentOf(node, NodeProcess.LOG_FILE)).doesNotContain("Refused the bus link");
    }
    NodeProcess outsider =
        start(
            release, Ports.free(1).getFirst(), "cluster-enabled yes", "cluster-node-timeout 1000");
    call(outsider, "CLUSTER MEET " + seed.host() + " " + seed.port());
    eventually(
        () ->
            assertThat(contentOf(nodes.getFirst(), NodeProcess.LOG_FILE))
                .contains("it asked to join, and did not prove the password"));
    assertThat(call(nodes.getFirst(), "CLUSTER NODES").asText().lines()).hasSameSizeAs(nodes);
  }

  @Test
  void anAdoptedGroupIsUpgradedNodeByNodeUnderLoad() throws Exception {
    List<Ports> ports = Ports.free(3);
    List<NodeProcess> nodes = new ArrayList<>(List.of(start(release, ports.getFirst(), "save ''")));
    Endpoint seed = nodes.getFirst().endpoint();
    for (Ports each : ports.subList(1, ports.size())) {
      nodes.add(start(release, each, "save ''", "replicaof " + seed.host() + " " + seed.port()));
      awaitCaughtUp(nodes.getLast(), nodes.getFirst());
    }
    Endpoint api = Servers.freeEndpoint();
    String controller = "--controller " + api + " " + token();
    Process oldController = startController(release, api);
    run(release, "cluster adopt --yes", seed, controller);

    long acknowledged;
    try (var client = new StockIncrementer(seed.host(), seed.port(), PASSWORD);
        var load = Increments.oneByOne(client)) {
      load.awaitProgress();
      oldController.destroy();
      oldController.waitFor();
      startController(CURRENT, api);

      restartAll(nodes, controller, load::awaitProgress);
      acknowledged = load.finish();
    }

    // The upgraded members serve under a lease, and elect a successor.
    NodeProcess primary = primariesAmong(nodes).getFirst();
    nodes.remove(primary);
    for (NodeProcess replica : nodes) {
      awaitCaughtUp(replica, primary);
    }
    assertThat(GroupStatus.of(call(primary, "GROUP STATUS")).orElseThrow().adopted()).isTrue();
    primary.kill();
    eventually(() -> assertThat(primariesAmong(nodes)).hasSize(1));
    assertThat(call(primariesAmong(nodes).getFirst(), "INCR " + Increments.KEY).asLong())
        .isEqualTo(acknowledged + 1);
  }

  private static List<NodeProcess> primariesAmong(List<NodeProcess> nodes) throws IOException {
    List<NodeProcess> primaries = new ArrayList<>();
    for (NodeProcess node : nodes) {
      if (info(node).contains("role:master")) {
        primaries.add(node);
      }
    }
    return primaries;
  }

  /** The controller's command leaves a note, on which this thread replaces the node. */
  private void restartAll(List<NodeProcess> nodes, String controller, Runnable afterEach)
      throws Exception {
    Path script =
        Files.writeString(dir.resolve("restart.sh"), "touch \"$(dirname \"$0\")/due-$BATON_PORT\"");
    assertThat(script.toFile().setExecutable(true)).isTrue();
    var rolling =
        new FutureTask<>(() -> run(CURRENT, "cluster restart --yes --exec", script, controller));
    Thread.ofPlatform().start(rolling);
    while (!rolling.isDone()) {
      await()
          .atMost(Duration.ofMinutes(2))
          .until(() -> rolling.isDone() || nodes.stream().map(this::note).anyMatch(Files::exists));
      for (int i = 0; i < nodes.size(); i++) {
        if (Files.deleteIfExists(note(nodes.get(i)))) {
          nodes.get(i).stop();
          nodes.set(i, launch(CURRENT, nodes.get(i).ports()));
          afterEach.run();
        }
      }
    }
    assertThat(rolling.get()).endsWith("Restarted " + nodes.size() + " nodes.");
  }

  private Path note(NodeProcess node) {
    return dir.resolve("due-" + node.ports().client());
  }

  /** Starts this build on a stopped node's files, and checks what it has made of them. */
  private NodeProcess restart(NodeProcess old, String role, List<String> data, String user)
      throws Exception {
    NodeProcess node = launch(CURRENT, old.ports());
    eventually(() -> assertThat(read(node)).isEqualTo(data));
    assertThat(info(node)).contains("role:" + role, "maxmemory:" + (77 << 20));
    assertThat(call(node, "ACL GETUSER app")).hasToString(user);
    assertThat(call(node, "FCALL_RO f 0").asLong()).isEqualTo(8);
    String digest = call(node, "EVAL_RO return(redis.sha1hex(ARGV[1])) 0", SCRIPT).asText();
    assertThat(call(node, "EVALSHA_RO " + digest + " 0").asLong()).isEqualTo(7);
    return node;
  }

  private NodeProcess start(List<String> baton, Ports ports, String... lines) throws IOException {
    List<String> common =
        List.of("requirepass " + PASSWORD, "primaryauth " + PASSWORD, "repl-diskless-sync-delay 0");
    Files.write(configuration(ports), Stream.concat(common.stream(), Stream.of(lines)).toList());
    return launch(baton, ports);
  }

  private NodeProcess launch(List<String> baton, Ports ports) throws IOException {
    var program = new ServerProgram(command(baton, "server", configuration(ports)));
    var node = NodeProcess.launch(program, dir.resolve("" + ports.client()), ports, List.of());
    processes.add(node.process());
    eventually(
        () -> {
          assertThat(node.process().isAlive()).withFailMessage(node::describeExit).isTrue();
          assertThat(info(node)).contains("\nloading:0");
        });
    return node;
  }

  private Path configuration(Ports ports) {
    return dir.resolve(ports.client() + ".conf");
  }

  private Process startController(List<String> baton, Endpoint api) throws IOException {
    Path log = Files.createTempFile(dir, "controller", ".log");
    Path state = dir.resolve("controller");
    processes.add(
        new ProcessBuilder(
                command(baton, "controller --port", api.port(), "--dir", state, login(), token()))
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start());
    eventually(() -> assertThat(log).content().contains("Serving the API"));
    return processes.getLast();
  }

  private String login() throws IOException {
    return "--password-file " + secretFile("password", PASSWORD);
  }

  private String token() throws IOException {
    return "--token-file " + secretFile("token", "0123456789abcdef0123456789abcdef");
  }

  private Path secretFile(String name, String secret) throws IOException {
    Path file = dir.resolve(name);
    return Files.exists(file) ? file : Files.writeString(file, secret + "\n");
  }

  private static void write(NodeProcess node, int round) throws IOException {
    for (List<String> sample : SAMPLES) {
      call(node, sample.getFirst().replace("#", "" + round));
    }
  }

  private static List<String> read(NodeProcess node) throws IOException {
    List<String> replies = new ArrayList<>(List.of("" + call(node, "DBSIZE").asLong()));
    for (int round = 1; call(node, "EXISTS string" + round).asLong() == 1; round++) {
      for (List<String> sample : SAMPLES) {
        for (String query : sample.subList(1, sample.size())) {
          replies.add(call(node, query.replace("#", "" + round)).toString());
        }
      }
    }
    return replies;
  }

  private static void awaitCaughtUp(NodeProcess replica, NodeProcess primary) throws IOException {
    try (RespClient follower = connect(replica);
        RespClient leader = connect(primary)) {
      Servers.awaitCaughtUp(follower, leader);
    }
  }

  private static List<String> ids(List<NodeProcess> nodes) throws IOException {
    List<String> ids = new ArrayList<>();
    for (NodeProcess node : nodes) {
      ids.add(call(node, "CLUSTER MYID").asText());
    }
    return ids;
  }

  /** Leaves out the times, which a table may give relative to now. */
  private static List<String> firstWords(String table) {
    return table
        .lines()
        .map(line -> Stream.of(line.split(" +", -1)).limit(3).collect(joining(" ")))
        .toList();
  }

  private static String contentOf(NodeProcess node, String nameEnding) throws IOException {
    try (Stream<Path> files = Files.walk(node.dir())) {
      Path file =
          files.filter(each -> each.toString().endsWith(nameEnding)).findAny().orElseThrow();
      return Files.readString(file, ISO_8859_1);
    }
  }

  private static String info(NodeProcess node) throws IOException {
    return call(node, "INFO").asText();
  }

  private static Reply call(NodeProcess node, String line, String... more) throws IOException {
    try (RespClient client = connect(node)) {
      return client.require(
          Stream.concat(Stream.of(line.split(" ", -1)), Stream.of(more)).toArray(String[]::new));
    }
  }

  private static RespClient connect(NodeProcess node) throws IOException {
    return RespClient.connect(node.endpoint(), Duration.ofSeconds(30), ADMIN);
  }

  private static String run(List<String> baton, Object... arguments)
      throws IOException, InterruptedException {
    return Tool.run(command(baton, arguments));
  }

  /** An argument may be several words. */
  private static List<String> command(List<String> baton, Object... arguments) {
    Stream<String> words =
        Stream.of(arguments).flatMap(argument -> Stream.of(argument.toString().split(" ", -1)));
    return Stream.concat(baton.stream(), words).toList();
  }
}
