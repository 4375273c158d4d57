package io.baton.server;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.baton.protocol.resp.Reply;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class ClusterCommandsTest {
  private static final String HOST = "127.0.0.1";

  private final List<TestNode> nodes = new ArrayList<>();
  @TempDir Path dir;

  @AfterEach
  void stopNodes() throws IOException {
    for (TestNode node : nodes) {
      node.client.close();
      node.server.close();
    }
  }

  @Test
  void badArgumentsGetValkeysErrorsAndChangeNothing() throws Exception {
    TestNode node = start("yes");
    node.cluster("ADDSLOTS 100");
    node.cluster("SET-CONFIG-EPOCH 1");
    String before = node.cluster("NODES");

    node.expect(
        """
        ADDSLOTS 1 1 -> ERR Slot 1 specified multiple times
        ADDSLOTS 1 100 -> ERR Slot 100 is already busy
        ADDSLOTS 1 16384 -> ERR Invalid or out of range slot
        ADDSLOTSRANGE 1 2 x 4 -> ERR Invalid or out of range slot
        ADDSLOTSRANGE 5 1 -> ERR start slot number 5 is greater than end slot number 1
        ADDSLOTSRANGE 1 5 3 9 -> ERR Slot 3 specified multiple times
        ADDSLOTSRANGE 1 2 3 -> ERR wrong number of arguments for 'cluster|addslotsrange' command
        SET-CONFIG-EPOCH -1 -> ERR Invalid config epoch specified: -1
        SET-CONFIG-EPOCH 2 -> ERR Node config epoch is already non-zero
        MEET localhost 1 -> ERR Invalid node address specified: localhost:1
        MEET 127.0.0.1 x -> ERR Invalid base port specified: x
        MEET 127.0.0.1 1 x -> ERR Invalid bus port specified: x
        MEET 127.0.0.1 0 -> ERR Port number is out of range
        MEET 127.0.0.1 60000 -> ERR Cluster bus port number is out of range
        REPLICATE zz -> ERR Unknown node zz
        REPLICATE <ID> -> ERR Can't replicate myself
        FORGET <ID> -> ERR I tried hard but I can't forget myself...
        REPLICAS zz -> ERR Unknown node zz
        COUNTKEYSINSLOT 16384 -> ERR Invalid slot
        COUNTKEYSINSLOT x -> ERR value is not an integer or out of range
        GETKEYSINSLOT 1 -1 -> ERR Invalid slot or number of keys
        """
            .replace("<ID>", node.id()));
    assertThat(node.cluster("NODES")).isEqualTo(before);
  }

  @Test
  void aStandaloneNodeAnswersOnlyKeyslot() throws Exception {
    start("no")
        .expect(
            """
            KEYSLOT x{a} -> 15495
            INFO -> ERR This instance has cluster support disabled
            COUNTKEYSINSLOT x -> ERR This instance has cluster support disabled
            """);
  }

  @Test
  void aLoneNodeDescribesItselfAtTheAddressThatTheClientUsed() throws Exception {
    TestNode node = start("yes");
    node.cluster("ADDSLOTSRANGE 0 5 9 9");

    assertThat(node.cluster("NODES"))
        .isEqualTo(
            "%s %s:%s@%s myself,master - 0 0 0 connected 0-5 9\n",
            node.id(), HOST, node.port, node.busPort);
    assertThat(node.cluster("SLOTS"))
        .isEqualTo("[[0 5 %s] [9 9 %s]]", node.asServer(), node.asServer());
    assertThat(node.cluster("SHARDS"))
        .isEqualTo(
            "[[slots [0 5 9 9] nodes [[id %s port %s ip %s endpoint %s role master"
                + " replication-offset 0 health online]] id %s]]",
            node.id(), node.port, HOST, HOST, node.cluster("MYSHARDID"));
    assertThat(node.cluster("INFO"))
        .startsWith("cluster_state:fail\r\ncluster_slots_assigned:7\r\n")
        .contains("cluster_known_nodes:1\r\ncluster_size:1\r\n");
  }

  @Test
  void theKeysOfASlotAreCountedAndListed() throws Exception {
    TestNode node = start("yes");
    node.cluster("ADDSLOTSRANGE 0 16383");
    List<String> keys = new ArrayList<>();
    for (int i = 0; i < 1500; i++) {
      keys.add("{a}" + i);
      node.client.require("SET", keys.getLast(), "v");
    }
    node.client.require("SET", "elsewhere", "v");

    node.expect(
        """
        COUNTKEYSINSLOT 15495 -> 1500
        GETKEYSINSLOT 15495 0 -> []
        GETKEYSINSLOT 0 10 -> []
        """);
    assertThat(node.client.require("CLUSTER", "GETKEYSINSLOT", "15495", "3").asList()).hasSize(3);
    assertThat(node.client.require("CLUSTER", "GETKEYSINSLOT", "15495", "9999").asList())
        .map(Reply::asText)
        .hasSize(1500)
        .hasSameElementsAs(keys);
  }

  @Test
  void aNodeJoinsAsAReplicaLeavesAndIsForgotten() throws Exception {
    TestNode primary = start("yes");
    TestNode replica = start("yes");
    primary.cluster("ADDSLOTSRANGE 0 16383");
    primary.cluster("MEET " + HOST + " " + replica.port + " " + replica.busPort);
    eventually(() -> assertThat(replica.cluster("REPLICATE " + primary.id())).isEqualTo("OK"));
    primary.client.require("SET", "key", "value");

    String both = "[[0 16383 " + primary.asServer() + " " + replica.asServer() + "]]";
    eventually(() -> assertThat(primary.cluster("SLOTS")).isEqualTo(both));
    assertThat(primary.cluster("REPLICAS " + primary.id())).contains(" slave " + primary.id());
    assertThat(replica.cluster("MYSHARDID")).isEqualTo(primary.cluster("MYSHARDID"));
    assertThat(replica.cluster("FORGET " + primary.id())).isEqualTo("ERR Can't forget my master!");
    assertThat(primary.cluster("REPLICATE " + replica.id()))
        .isEqualTo("ERR I can only replicate a master, not a replica.");
    eventually(() -> assertThat(replica.client.require("DBSIZE").asLong()).isEqualTo(1));

    assertThat(replica.cluster("REPLICATE NO ONE")).isEqualTo("OK");
    assertThat(replica.client.require("DBSIZE").asLong()).isZero();
    eventually(
        () ->
            assertThat(primary.cluster("REPLICATE " + replica.id()))
                .isEqualTo(
                    "ERR To set a master the node must be empty and without assigned slots."));

    assertThat(primary.cluster("FORGET " + replica.id())).isEqualTo("OK");
    assertThat(primary.cluster("FORGET " + replica.id())).isEqualTo("OK");
    assertThat(primary.cluster("NODES")).doesNotContain(replica.id());
  }

  private static void eventually(ThrowingRunnable assertion) {
    await()
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofSeconds(30))
        .untilAsserted(assertion);
  }

  private TestNode start(String clusterEnabled) throws Exception {
    int port;
    int busPort;
    try (ServerSocket one = new ServerSocket(0, 1, InetAddress.ofLiteral(HOST));
        ServerSocket other = new ServerSocket(0, 1, InetAddress.ofLiteral(HOST))) {
      port = one.getLocalPort();
      busPort = other.getLocalPort();
    }
    List<String> arguments =
        List.of(
            "--bind=" + HOST,
            "--port=" + port,
            "--cluster-port=" + busPort,
            "--cluster-enabled=" + clusterEnabled,
            "--dir=" + Files.createTempDirectory(dir, "node"),
            "--repl-diskless-sync-delay=0",
            "--repl-ping-replica-period=1",
            "--loglevel=nothing");
    BatonServer server = BatonServer.start(Configuration.fromArguments(arguments));
    server.awaitReady();
    RespClient client = RespClient.connect(new Endpoint(HOST, port), Duration.ofSeconds(10));
    nodes.add(new TestNode(server, client, port, busPort));
    return nodes.getLast();
  }

  private record TestNode(BatonServer server, RespClient client, int port, int busPort) {
    String cluster(String words) throws IOException {
      return show(client.call(("CLUSTER " + words).split(" ")));
    }

    String id() throws IOException {
      return cluster("MYID");
    }

    /** How CLUSTER SLOTS shows it. */
    String asServer() throws IOException {
      return "[" + HOST + " " + port + " " + id() + " []]";
    }

    /** Checks lines of the form {@code subcommand -> reply}. */
    void expect(String transcript) throws IOException {
      for (String line : transcript.lines().toList()) {
        String[] sides = line.split(" -> ", 2);
        assertThat(cluster(sides[0])).as(sides[0]).isEqualTo(sides[1]);
      }
    }

    private static String show(Reply reply) {
      return switch (reply) {
        case Reply.Failure failure -> failure.message();
        case Reply.Aggregate list ->
            list.elements().stream().map(TestNode::show).collect(joining(" ", "[", "]"));
        default -> reply.asText();
      };
    }
  }
}
