package io.baton.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.baton.net.Access;
import io.baton.net.Ports;
import io.baton.protocol.peer.InfoFields;
import io.baton.protocol.resp.Reply;
import io.baton.remote.admin.ClusterFormation;
import io.baton.remote.admin.Waiter;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;

/** A test's servers, Baton in this JVM and Valkey beside it, and its connections to them. */
@SuppressWarnings("try") // JUnit closes it, and reports an interruption.
public final class Servers implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  private final Path directory;
  private final Deque<AutoCloseable> started = new ArrayDeque<>();
  private final Map<Endpoint, AutoCloseable> killers = new HashMap<>();

  public Servers(Path directory) {
    this.directory = directory;
  }

  public Endpoint baton(String... directives) throws IOException {
    Endpoint endpoint = freeEndpoint();
    return start(endpoint, arguments(endpoint, directives));
  }

  /** A Baton node with a configuration file. */
  public Endpoint batonWith(Path file) throws IOException {
    Endpoint endpoint = freeEndpoint();
    return start(
        endpoint, Stream.concat(Stream.of(file.toString()), arguments(endpoint).stream()).toList());
  }

  private Endpoint start(Endpoint endpoint, List<String> arguments) throws IOException {
    try {
      BatonServer server = BatonServer.start(Configuration.fromArguments(arguments));
      started.push(server);
      killers.put(endpoint, server);
      server.awaitReady();
    } catch (ServerException e) {
      throw new IOException(e);
    }
    return endpoint;
  }

  /** Baton for {@code baton}, or else the peer of that name. */
  public Endpoint any(String program, String... directives) throws IOException {
    return program.equals("baton") ? baton(directives) : peer(program, directives);
  }

  public Endpoint valkey(String... directives) throws IOException {
    return peer("valkey-server", directives);
  }

  public Endpoint peer(String program, String... directives) throws IOException {
    Endpoint endpoint = freeEndpoint();
    List<String> command = arguments(endpoint, directives);
    // It notices that a blocked client has timed out only so many times a second.
    Collections.addAll(command, "--hz", "500");
    command.addFirst(Peers.executable(program).toString());
    Process process = new ProcessBuilder(command).start();
    started.push(() -> process.destroyForcibly().waitFor());
    killers.put(endpoint, started.peek());
    eventually(
        () ->
            assertThat(connect(endpoint).call("PING").toString()).containsAnyOf("PONG", "NOAUTH"));
    return endpoint;
  }

  /** Primaries with equal shares of the slots, in the slots' order. */
  public List<Endpoint> cluster(String program, int shards, String... directives)
      throws IOException {
    return cluster(program, shards, 0, directives);
  }

  /** The same, followed by one replica of each primary in turn. */
  public List<Endpoint> cluster(String program, int shards, int replicas, String... directives)
      throws IOException {
    String[] all =
        Stream.concat(Stream.of("--cluster-enabled", "yes"), Stream.of(directives))
            .toArray(String[]::new);
    List<Endpoint> nodes = new ArrayList<>();
    List<RespClient> clients = new ArrayList<>();
    for (int i = 0; i < shards * (1 + replicas); i++) {
      nodes.add(any(program, all));
      clients.add(connect(nodes.getLast()));
    }
    try {
      new ClusterFormation(Waiter.sleeping(TIMEOUT)).form(clients, shards);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the cluster has not formed");
    }
    return nodes;
  }

  /** Closes something else together with the servers. */
  public <T extends AutoCloseable> T own(T resource) {
    started.push(resource);
    return resource;
  }

  /** Like SIGKILL. */
  public void kill(Endpoint server) throws Exception {
    killers.get(server).close();
  }

  public RespClient connect(Endpoint endpoint) throws IOException {
    return connect(endpoint, Access.OPEN);
  }

  public RespClient connect(Endpoint endpoint, Access access) throws IOException {
    RespClient client = RespClient.connect(endpoint, TIMEOUT, access);
    started.push(client);
    return client;
  }

  public static String[] replicaOf(Endpoint primary) {
    return new String[] {"--replicaof", primary.host(), Integer.toString(primary.port())};
  }

  /** Repeats a check until it passes. */
  public static void eventually(ThrowingRunnable check) {
    await()
        .atMost(TIMEOUT)
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(5))
        .ignoreExceptionsInstanceOf(IOException.class)
        .untilAsserted(check);
  }

  /** The fields of INFO. */
  public static Map<String, String> info(RespClient client) throws IOException {
    return InfoFields.parse(client.require("INFO").asText()).fields();
  }

  /** The payload, with one byte in each character. */
  public static String dump(RespClient server, String key) throws IOException {
    server.send(List.of("DUMP".getBytes(ISO_8859_1), key.getBytes(ISO_8859_1)));
    return new String(((Reply.Bulk) server.receive()).bytes(), ISO_8859_1);
  }

  public static void carry(String key, RespClient from, RespClient to, String newKey)
      throws IOException {
    to.send(
        Stream.of("RESTORE", newKey, "0", dump(from, key), "REPLACE")
            .map(word -> word.getBytes(ISO_8859_1))
            .toList());
    assertThat(to.receive().asText()).isEqualTo("OK");
  }

  /** Waits until a replica has all that its primary has written. */
  public static void awaitCaughtUp(RespClient replica, RespClient primary) {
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

  public static Endpoint freeEndpoint() throws IOException {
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
