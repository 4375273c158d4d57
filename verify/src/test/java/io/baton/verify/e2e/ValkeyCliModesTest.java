package io.baton.verify.e2e;

import static io.baton.server.Servers.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import io.baton.server.BatonServer;
import io.baton.server.Configuration;
import io.baton.server.Peers;
import io.baton.server.Servers;
import io.baton.verify.bench.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each mode of valkey-cli. Those that form and change a cluster are in {@link ValkeyToolsTest}. */
class ValkeyCliModesTest {
  private static final String LIBRARY =
      "#!lua name=library\nredis.register_function('answer', function() return 42 end)";

  @AutoClose private final Servers servers;
  private final Path dir;
  private final String program = Peers.executable("valkey-cli").toString();
  private final Endpoint node;
  private final RespClient client;

  ValkeyCliModesTest(@TempDir Path dir) throws IOException {
    this.dir = dir;
    servers = new Servers(dir);
    node = servers.baton("--repl-diskless-sync-delay", "0", "--maxmemory-policy", "allkeys-lfu");
    client = servers.connect(node);
    client.require("SET", "string", "value");
    client.require("HSET", "hash", "field", "1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          --no-raw -2 hgetall hash                | 2) "1"
          --no-raw -3 hgetall hash                | 1# "field" => "1"
          --csv hgetall hash                      | "field","1"
          --json hgetall hash                     | {"field":"1"}
          --quoted-json get string                | "value"
          --quoted-input get '"\\x73tring"'       | value
          -r 3 incr counter                       | 3
          -n 1 client info                        | db=1
          -x strlen < <(printf string)            | 5
          -X tag hget tag field < <(printf hash)  | 1
          --scan --pattern 's*' --count 1         | string
          --bigkeys                               | 1 hashs with 1 fields
          --memkeys --memkeys-samples 1           | 1 strings with
          --hotkeys                               | keyname: "string"
          --pipe <<< $'SET a 1\\r\\nINCR a\\r'      | errors: 0, replies: 2
          --eval <(echo 'return ARGV[1]') k , arg | arg
          <<< $'multi\\nincr n\\nexec'              | QUEUED
          help hset                               | key field value
          """)
  void modeThatEnds(String arguments, String output) throws Exception {
    assertThat(cli(node, arguments)).contains(output);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --stat -i 0.05                  | (?m)^2 +[\\d.]+[BKM] +2 +0 +\\d+
          --latency --no-raw              | min: \\d+, max: \\d+, avg:
          --latency-history -i 0.05       | seconds range
          --latency-dist -i 0.05          | 48;5;[1-9]\\d*m[-.*#\\w]
          --lru-test 100                  | Gets/sec . Hits: [1-9]
          monitor                         | OK
          psubscribe *                    | psubscribe
          """)
  void modeThatRunsOn(String arguments, String pattern) throws Exception {
    Path output = start(arguments);

    eventually(() -> assertThat(Files.readString(output)).containsPattern(pattern));
    assertThat(Servers.info(client)).containsEntry("total_error_replies", "0");
  }

  @Test
  void replicaPrintsTheWrites() throws Exception {
    Path output = start("--replica");
    eventually(() -> assertThat(Files.readString(output)).contains("Logging commands"));

    client.require("SET", "later", "1");

    eventually(() -> assertThat(Files.readString(output)).contains("\"SET\",\"later\",\"1\""));
  }

  @ParameterizedTest
  @CsvSource({"--rdb, 2", "--functions-rdb, 0"})
  void snapshotLoadsInValkey(String mode, long keys) throws Exception {
    client.require("FUNCTION", "LOAD", LIBRARY);

    cli(node, mode + " " + dir.resolve("copy.rdb"));

    RespClient valkey = valkeyOn(dir.resolve("copy.rdb"));
    assertThat(valkey.require("DBSIZE").asLong()).isEqualTo(keys);
    assertThat(valkey.require("FCALL", "answer", "0").asLong()).isEqualTo(42);
  }

  @ParameterizedTest
  @ValueSource(strings = {"--ldb", "--ldb-sync-mode"})
  void scriptThatWasToBeDebuggedDoesNotRun(String mode) throws Exception {
    Path script = Files.writeString(dir.resolve("script.lua"), "redis.call('DEL', 'string')");

    assertThat(cli(node, mode + " --eval " + script)).contains("no Lua debugger");
    assertThat(client.require("EXISTS", "string").asLong()).isEqualTo(1);
  }

  @Test
  void logsInByOptionsOrByUri() throws Exception {
    client.require("ACL", "SETUSER", "app", "on", ">secret", "+@all");

    assertThat(cli(node, "--no-auth-warning --user app --pass secret acl whoami")).isEqualTo("app");
    assertThat(cli(node, "--no-auth-warning -u valkey://app:secret@" + node + "/2 client info"))
        .contains("user=app", "db=2");
  }

  @Test
  void clusterIsFilledInspectedAndBackedUp() throws Exception {
    List<Endpoint> cluster = servers.cluster("baton", 3);
    Endpoint first = cluster.getFirst();
    client.require("SETRANGE", "long", "" + (3 << 20), "x");

    cli(first, "--cluster import " + first + " --cluster-from " + node + " --cluster-copy");
    assertThat(cli(first, "-c hget hash field")).isEqualTo("1");
    assertThat(cli(first, "--cluster info " + first)).contains("3 keys in 3 primaries");
    assertThat(cli(first, "--cluster call " + first + " echo heard").lines())
        .filteredOn(line -> line.endsWith(": heard"))
        .hasSize(3);

    Path backup = Files.createDirectory(dir.resolve("backup"));
    assertThat(cli(first, "--cluster backup " + first + " " + backup)).contains("Backup created");
    List<String> keys = new ArrayList<>();
    try (Stream<Path> files = Files.list(backup)) {
      for (Path file : files.filter(each -> each.toString().endsWith(".rdb")).toList()) {
        valkeyOn(file).require("KEYS", "*").asList().forEach(key -> keys.add(key.asText()));
      }
    }
    assertThat(keys).containsExactlyInAnyOrder("string", "hash", "long");
  }

  @Test
  void setTimeoutRewritesTheConfiguration() throws Exception {
    Endpoint member = Servers.freeEndpoint();
    Path file =
        Files.write(
            dir.resolve("member.conf"),
            List.of(
                "bind " + member.host(),
                "port " + member.port(),
                "dir " + dir,
                "logfile " + dir.resolve("log"),
                "cluster-enabled yes"));
    servers
        .own(BatonServer.start(Configuration.fromArguments(List.of(file.toString()))))
        .awaitReady();

    assertThat(cli(member, "--cluster set-timeout " + member + " 20000")).contains("1 OK, 0 ERR");
    assertThat(file).content().contains("cluster-node-timeout 20000");
  }

  private RespClient valkeyOn(Path file) throws IOException {
    RespClient valkey =
        servers.connect(
            servers.valkey(
                "--dir",
                file.getParent().toString(),
                "--dbfilename",
                file.getFileName().toString()));
    eventually(() -> valkey.require("DBSIZE"));
    return valkey;
  }

  /** The arguments are the shell's. */
  private String cli(Endpoint server, String arguments) throws Exception {
    return Tool.run(
        List.of(
            "bash",
            "-c",
            "\"$0\" -h %s -p %d %s".formatted(server.host(), server.port(), arguments),
            program));
  }

  /** Leaves it running until the test ends, and returns the file of its output. */
  private Path start(String arguments) throws IOException {
    Path output = dir.resolve("output.txt");
    var command =
        new ArrayList<>(
            List.of("stdbuf", "-o0", program, "-h", node.host(), "-p", "" + node.port()));
    command.addAll(List.of(arguments.split(" ", -1)));
    Process process =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    servers.<AutoCloseable>own(process::destroyForcibly);
    return output;
  }
}
