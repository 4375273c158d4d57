package io.baton.verify.commands;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.baton.cli.local.Ports;
import io.baton.net.RespClient;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.runtime.Endpoint;
import io.baton.server.BatonServer;
import io.baton.server.Configuration;
import io.baton.server.ServerException;
import io.baton.verify.Peers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.awaitility.core.ThrowingRunnable;

/** A test's servers, Baton in this JVM and Valkey beside it, and its connections to them. */
@SuppressWarnings("try") // JUnit closes it, and reports an interruption.
final class Servers implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  private final Path directory;
  private final Deque<AutoCloseable> started = new ArrayDeque<>();

  Servers(Path directory) {
    this.directory = directory;
  }

  Endpoint baton(String... directives) throws IOException {
    Endpoint endpoint = freeEndpoint();
    try {
      BatonServer server =
          BatonServer.start(Configuration.fromArguments(arguments(endpoint, directives)));
      started.push(server);
      server.awaitReady();
    } catch (ServerException e) {
      throw new IOException(e);
    }
    return endpoint;
  }

  Endpoint valkey(String... directives) throws IOException {
    return peer("valkey-server", directives);
  }

  Endpoint peer(String program, String... directives) throws IOException {
    Endpoint endpoint = freeEndpoint();
    List<String> command = arguments(endpoint, directives);
    // It notices that a blocked client has timed out only so many times a second.
    Collections.addAll(command, "--hz", "500");
    command.addFirst(Peers.executable(program).toString());
    Process process = new ProcessBuilder(command).start();
    started.push(() -> process.destroyForcibly().waitFor());
    eventually(() -> assertThat(connect(endpoint).require("PING").asText()).isEqualTo("PONG"));
    return endpoint;
  }

  RespClient connect(Endpoint endpoint) throws IOException {
    RespClient client = RespClient.connect(endpoint, TIMEOUT);
    started.push(client);
    return client;
  }

  static String[] replicaOf(Endpoint primary) {
    return new String[] {"--replicaof", primary.host(), Integer.toString(primary.port())};
  }

  /** Repeats a check until it passes. */
  static void eventually(ThrowingRunnable check) {
    await()
        .atMost(TIMEOUT)
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(5))
        .ignoreExceptionsInstanceOf(IOException.class)
        .untilAsserted(check);
  }

  /** The fields of INFO. */
  static Map<String, String> info(RespClient client) throws IOException {
    return client
        .require("INFO")
        .asText()
        .lines()
        .filter(line -> line.contains(":"))
        .map(line -> line.split(":", 2))
        .collect(Collectors.toMap(field -> field[0], field -> field[1]));
  }

  /** The payload, with one byte in each character. */
  static String dump(RespClient server, String key) throws IOException {
    return new String(((Reply.Bulk) server.require("DUMP", key)).bytes(), ISO_8859_1);
  }

  static void carry(String key, RespClient from, RespClient to, String newKey) throws IOException {
    to.send(Requests.encode(List.of("RESTORE", newKey, "0", dump(from, key), "REPLACE")));
    assertThat(to.receive().asText()).isEqualTo("OK");
  }

  /** Waits until a replica has all that its primary has written. */
  static void awaitCaughtUp(RespClient replica, RespClient primary) {
    eventually(
        () ->
            assertThat(info(replica))
                .containsEntry("master_link_status", "up")
                .containsEntry("slave_repl_offset", info(primary).get("master_repl_offset")));
  }

  @Override
  public void close() throws Exception {
    while (!started.isEmpty()) {
      started.pop().close();
    }
  }

  private static Endpoint freeEndpoint() throws IOException {
    return new Endpoint(Ports.HOST, Ports.free(1).getFirst().client());
  }

  private List<String> arguments(Endpoint endpoint, String... directives) throws IOException {
    Path dir = Files.createTempDirectory(directory, "server");
    List<String> arguments = new ArrayList<>();
    Collections.addAll(arguments, "--bind", endpoint.host(), "--port", "" + endpoint.port());
    Collections.addAll(arguments, "--dir", dir.toString(), "--logfile", "" + dir.resolve("log"));
    Collections.addAll(arguments, "--save", "", "--repl-diskless-sync-delay", "0");
    Collections.addAll(arguments, directives);
    return arguments;
  }
}
