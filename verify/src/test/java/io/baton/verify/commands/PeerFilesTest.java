package io.baton.verify.commands;

import static io.baton.server.Servers.eventually;
import static io.baton.server.Servers.info;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.baton.protocol.resp.Reply;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import io.baton.server.Peers;
import io.baton.server.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that the real peers write, and Baton's files in their hands. */
class PeerFilesTest {
  private static final int DATABASES = 3;
  private static final int COMMANDS = 2000;

  /** Redis cannot read a snapshot in which a field has a deadline. */
  private static final String FIELD_DEADLINES = "HP?EXPIRE|HSETEX|HGETEX";

  /** The peers fail to log a BITFIELD that only makes its string longer. */
  private static final String PEERS_LOSE = "BITFIELD";

  @AutoClose private final Servers servers;
  private final Path directory;
  private final String files;

  /** Before version 7, Redis works a deadline out anew for its replicas and its log. */
  private boolean exactDeadlines = true;

  PeerFilesTest(@TempDir Path directory) throws IOException {
    this.directory = directory;
    servers = new Servers(directory);
    files = Files.createDirectory(directory.resolve("files")).toString();
  }

  /** The system property {@code baton.peers} names further programs, separated by commas. */
  static Stream<String> writers() {
    return Stream.of(
        System.getProperty("baton.peers", "valkey-server,redis-server,redis-server-6").split(","));
  }

  @ParameterizedTest
  @MethodSource("writers")
  void batonReadsWhatAPeerReadsFromItsOwnFiles(String peer) throws Exception {
    Endpoint address = servers.peer(peer, "--dir", files, "--appendonly", "yes");
    RespClient writer = servers.connect(address);
    RespClient replica = servers.connect(servers.baton(Servers.replicaOf(address)));
    exactDeadlines = !info(writer).get("redis_version").matches("[56]\\..*");
    RandomWrites writes = new RandomWrites(1, PEERS_LOSE);
    RandomWrites.addCollections(writer, 5, 700);
    writes.send(writer, COMMANDS);
    rewrite(writer);
    Servers.awaitCaughtUp(replica, writer);
    writes.send(writer, COMMANDS);
    Servers.awaitCaughtUp(replica, writer);
    writer.require("SAVE");
    assertThat(info(writer)).containsEntry("sync_full", "1").containsEntry("sync_partial_ok", "0");

    Map<String, List<Object>> saved = contents(servers.baton("--dir", files));
    assertThat(saved).hasSizeGreaterThan(20);
    assertSameAsPeer(peer, address, saved);
    Contents.compare("replica", Contents.of(replica, DATABASES, exactDeadlines), saved);
    Endpoint restored = servers.baton();
    carryAll(servers.connect(address), servers.connect(restored));
    Contents.compare("payloads", valuesOnly(contents(restored)), valuesOnly(saved));
    Contents.compare("log", contents(batonOnCopyOfLog()), saved);
    writer.require("CONFIG", "SET", "aof-use-rdb-preamble", "no");
    rewrite(writer);
    Map<String, List<Object>> rewritten = contents(batonOnCopyOfLog());
    Contents.compare("log without a snapshot", rewritten, saved);
  }

  @ParameterizedTest
  @CsvSource({"valkey-server, NOTHING", "redis-server, " + FIELD_DEADLINES, "baton, NOTHING"})
  void aPeerReadsBatonsFilesAndBatonReadsOn(String peer, String leftOut) throws Exception {
    Endpoint baton = servers.baton("--dir", files, "--appendonly", "yes");
    RespClient writer = servers.connect(baton);
    RandomWrites writes = new RandomWrites(2, leftOut);
    RandomWrites.addCollections(writer, 5, 700);
    writer.require(
        "FUNCTION", "LOAD", "#!lua name=l\nredis.register_function('f', function() return 7 end)");
    writes.send(writer, COMMANDS);
    rewrite(writer);
    writes.send(writer, COMMANDS);
    writer.require("EVAL", "redis.call('SET', 'scripted', 1) redis.call('PUBLISH', 'c', 1)", "0");
    Map<String, List<Object>> written = contents(baton);
    shutDown(baton);

    Contents.compare("snapshot", contents(servers.any(peer, "--dir", files)), written);
    Endpoint successor = servers.any(peer, "--dir", files, "--appendonly", "yes");
    Contents.compare("log", contents(successor), written);
    assertThat(servers.connect(successor).require("FCALL", "f", "0").asLong()).isEqualTo(7);
    new RandomWrites(3, PEERS_LOSE).send(servers.connect(successor), COMMANDS / 4);
    written = contents(successor);
    shutDown(successor);
    Contents.compare(
        "back", contents(servers.baton("--dir", files, "--appendonly", "yes")), written);
  }

  @ParameterizedTest
  @ValueSource(strings = {"valkey-server", "redis-server"})
  void aFileWithEveryDirectiveOfAPeerStartsANode(String peer) throws Exception {
    Path file = Files.createFile(directory.resolve("every.conf"));
    Endpoint address = Servers.freeEndpoint();
    Process process =
        new ProcessBuilder(
                Peers.executable(peer).toString(),
                file.toString(),
                "--port",
                "" + address.port(),
                "--bind",
                address.host(),
                "--dir",
                files,
                "--enable-debug-command",
                "yes")
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start();
    try {
      eventually(() -> servers.connect(address).require("DEBUG", "CONFIG-REWRITE-FORCE-ALL"));
    } finally {
      process.destroyForcibly().waitFor();
    }

    assertThat(Files.readAllLines(file)).hasSizeGreaterThan(150);
    assertStartsWarningOf(file, "enable-debug-command");
  }

  @Test
  void theConfigurationFileThatComesWithRedisStartsANode() throws Exception {
    Path stock = Peers.executable("redis-server").resolveSibling("../etc/redis.conf");
    assumeTrue(Files.exists(stock), "this installation of Redis has no redis.conf");

    assertStartsWarningOf(stock, "lazyfree-lazy-expire");
  }

  private void assertStartsWarningOf(Path file, String directive) throws IOException {
    Path log = directory.resolve("baton.log");
    Endpoint node = Servers.freeEndpoint();
    servers.baton(
        "--include",
        file.toString(),
        "--port",
        "" + node.port(),
        "--dir",
        files,
        "--pidfile",
        "",
        "--logfile",
        log.toString());

    assertThat(servers.connect(node).require("SET", "k", "v").asText()).isEqualTo("OK");
    assertThat(Files.readAllLines(log))
        .filteredOn(line -> line.contains("no effect"))
        .singleElement()
        .asString()
        .contains(directive);
  }

  /** An old peer lacks the commands that read it, so it restores the payloads of a new one. */
  private void assertSameAsPeer(String peer, Endpoint address, Map<String, List<Object>> saved)
      throws IOException {
    Endpoint reference =
        Set.of("valkey-server", "redis-server").contains(peer)
            ? address
            : servers.peer(peer.substring(0, peer.indexOf("-server")) + "-server", "--dir", files);
    Contents.compare("snapshot", saved, contents(reference));
  }

  private Endpoint batonOnCopyOfLog() throws IOException {
    Path copy = Files.createTempDirectory(directory, "copy");
    try (Stream<Path> all = Files.walk(Path.of(files))) {
      for (Path file : all.skip(1).toList()) {
        Files.copy(file, copy.resolve(Path.of(files).relativize(file)));
      }
    }
    Files.delete(copy.resolve("dump.rdb"));
    return servers.baton("--dir", copy.toString(), "--appendonly", "yes");
  }

  private static void carryAll(RespClient from, RespClient to) throws IOException {
    for (int database = 0; database < DATABASES; database++) {
      from.require("SELECT", "" + database);
      to.require("SELECT", "" + database);
      for (Reply key : from.require("KEYS", "*").asList()) {
        String name = new String(((Reply.Bulk) key).bytes(), ISO_8859_1);
        Servers.carry(name, from, to, name);
      }
    }
  }

  /** A payload has no deadline of the key. */
  private static Map<String, List<Object>> valuesOnly(Map<String, List<Object>> contents) {
    Map<String, List<Object>> values = new TreeMap<>(contents);
    values.replaceAll((_, parts) -> parts.subList(1, parts.size()));
    return values;
  }

  private static void rewrite(RespClient server) throws IOException {
    Runnable awaitIdle =
        () ->
            eventually(
                () ->
                    assertThat(info(server))
                        .containsEntry("aof_rewrite_in_progress", "0")
                        .containsEntry("aof_rewrite_scheduled", "0"));
    awaitIdle.run();
    server.require("BGREWRITEAOF");
    awaitIdle.run();
  }

  private void shutDown(Endpoint server) throws Exception {
    RespClient client = servers.connect(server);
    assertThatIOException().isThrownBy(() -> client.call("SHUTDOWN", "SAVE"));
    servers.kill(server);
  }

  private Map<String, List<Object>> contents(Endpoint server) throws IOException {
    return Contents.of(servers.connect(server), DATABASES, exactDeadlines);
  }
}
