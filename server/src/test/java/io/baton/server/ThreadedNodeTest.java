package io.baton.server;

import static io.baton.server.Servers.eventually;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ThreadedNodeTest {
  private static final String[] THREADED = {"--io-threads", "3"};
  private static final String LONG_VALUE = "0123456789".repeat(2_000_000);

  @AutoClose private final Servers servers;

  ThreadedNodeTest(@TempDir Path directory) {
    servers = new Servers(directory);
  }

  @Test
  void everyClientGetsItsOwnRepliesInOrder() throws IOException {
    Endpoint node = servers.baton(THREADED);
    List<RespClient> clients = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      clients.add(servers.connect(node));
    }
    int requests = 2000;
    for (int request = 0; request < requests; request++) {
      for (int i = 0; i < clients.size(); i++) {
        clients.get(i).send("INCRBY", "counter" + i, "" + (i + 1));
      }
    }
    for (long request = 1; request <= requests; request++) {
      for (int i = 0; i < clients.size(); i++) {
        assertThat(clients.get(i).receive().asLong()).isEqualTo(request * (i + 1));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"1", "3"})
  void aClientThatHasStoppedSendingGetsAllOfALongReply(String threads) throws IOException {
    Endpoint node = servers.baton("--io-threads", threads);
    servers.connect(node).require("SET", "key", LONG_VALUE);
    try (var socket = new Socket(node.host(), node.port())) {
      socket.getOutputStream().write("GET key\r\n".getBytes(US_ASCII));
      socket.shutdownOutput();
      String reply = new String(socket.getInputStream().readAllBytes(), US_ASCII);
      assertThat(reply.equals("$" + LONG_VALUE.length() + "\r\n" + LONG_VALUE + "\r\n")).isTrue();
    }
  }

  @Test
  void aBlockedClientIsWokenAndAKilledOneIsClosed() throws IOException {
    Endpoint node = servers.baton(THREADED);
    RespClient waiter = servers.connect(node);
    RespClient other = servers.connect(node);
    long id = waiter.require("CLIENT", "ID").asLong();
    waiter.send("BLMOVE", "jobs", "taken", "LEFT", "LEFT", "0");
    waiter.flush();
    eventually(() -> assertThat(Servers.info(other)).containsEntry("blocked_clients", "1"));
    other.require("RPUSH", "jobs", "first");
    assertThat(waiter.receive().asText()).isEqualTo("first");

    other.require("CLIENT", "KILL", "ID", "" + id);
    assertThatIOException().isThrownBy(waiter::receive);
  }

  @Test
  void aReplicaSyncsAndFollows() throws IOException {
    Endpoint node = servers.baton(THREADED);
    RespClient primary = servers.connect(node);
    primary.require("SET", "before", LONG_VALUE);
    RespClient replica = servers.connect(servers.baton(Servers.replicaOf(node)));
    primary.require("SET", "after", "value");
    Servers.awaitCaughtUp(replica, primary);
    assertThat(replica.require("STRLEN", "before").asLong()).isEqualTo(LONG_VALUE.length());
    assertThat(replica.require("GET", "after").asText()).isEqualTo("value");
  }

  @Test
  void aSlotMoves() throws IOException {
    List<Endpoint> nodes = servers.cluster("baton", 2, THREADED);
    RespClient source = servers.connect(nodes.getFirst());
    RespClient target = servers.connect(nodes.getLast());
    source.require("SET", "bar", LONG_VALUE);
    String slot = "" + source.require("CLUSTER", "KEYSLOT", "bar").asLong();
    String id = target.require("CLUSTER", "MYID").asText();
    source.require("CLUSTER", "MIGRATESLOTS", "SLOTSRANGE", slot, slot, "NODE", id);
    eventually(() -> assertThat(source.call("STRLEN", "bar").toString()).contains("MOVED"));
    assertThat(target.require("STRLEN", "bar").asLong()).isEqualTo(LONG_VALUE.length());
  }

  @Test
  void connectionsOutliveAChangeOfTheSetting() throws IOException {
    Endpoint node = servers.baton();
    RespClient first = servers.connect(node);
    first.require("CONFIG", "SET", "io-threads", "3");
    RespClient second = servers.connect(node);
    second.require("CONFIG", "SET", "io-threads", "1");
    second.require("SET", "key", "value");
    assertThat(first.require("GET", "key").asText()).isEqualTo("value");
    assertThat(servers.connect(node).require("GET", "key").asText()).isEqualTo("value");
  }
}
