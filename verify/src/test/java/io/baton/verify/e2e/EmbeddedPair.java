package io.baton.verify.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.baton.net.Ports;
import io.baton.protocol.resp.Reply;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import io.baton.server.BatonServer;
import io.baton.server.Configuration;
import io.valkey.HostAndPort;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A standalone primary and its replica in this JVM, which start quickly. */
final class EmbeddedPair implements AutoCloseable {
  final Endpoint first;
  final Endpoint second;

  /** A free address for something in front of them, and a free port beside it. */
  final Endpoint stable;

  final int sparePort;
  private final Map<Endpoint, BatonServer> servers = new HashMap<>();

  EmbeddedPair(Path dir) throws Exception {
    List<Ports> ports = Ports.free(3);
    first = new Endpoint(Ports.HOST, ports.get(0).client());
    second = new Endpoint(Ports.HOST, ports.get(1).client());
    stable = new Endpoint(Ports.HOST, ports.get(2).client());
    sparePort = ports.get(2).bus();
    start(dir, first);
    start(dir, second);
    call(second, "REPLICAOF", first.host(), "" + first.port());
    awaitReplicaOf(first);
  }

  static Reply call(Endpoint node, String... command) throws IOException {
    try (RespClient client = connect(node)) {
      return client.require(command);
    }
  }

  static RespClient connect(Endpoint address) throws IOException {
    return RespClient.connect(address, Duration.ofSeconds(30));
  }

  static HostAndPort hostAndPort(Endpoint address) {
    return new HostAndPort(address.host(), address.port());
  }

  void switchOverToSecond() throws IOException {
    call(first, "FAILOVER");
    awaitReplicaOf(second);
  }

  /** Like SIGTERM. */
  void stop(Endpoint node) {
    assertThat(servers.get(node).stop()).isTrue();
  }

  /** Like SIGKILL. */
  void kill(Endpoint node) {
    servers.get(node).close();
  }

  @Override
  public void close() {
    servers.values().forEach(BatonServer::close);
  }

  private void start(Path dir, Endpoint address) throws Exception {
    List<String> arguments =
        List.of(
            "--bind=" + address.host(),
            "--port=" + address.port(),
            "--dir=" + dir,
            "--save=",
            "--shutdown-on-sigterm=failover",
            "--repl-diskless-sync-delay=0",
            "--loglevel=nothing");
    servers.put(address, BatonServer.start(Configuration.fromArguments(arguments)));
    servers.get(address).awaitReady();
  }

  private static void awaitReplicaOf(Endpoint primary) {
    await()
        .pollInterval(Duration.ofMillis(5))
        .until(
            () ->
                call(primary, "INFO", "replication")
                    .asText()
                    .matches("(?s).*role:master.*state=online.*"));
  }
}
