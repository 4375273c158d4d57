package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.node.sim.SimCluster.Shard;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What clients and operators see of the bus. */
class BusTest extends Scenario {
  private final SimCluster cluster =
      new SimCluster(
          sim,
          Stream.of("a", "b", "c")
              .map(name -> Shard.of(sim, name, 0, "cluster-node-timeout 2000"))
              .toList());
  private final SimNode a = cluster.primaries().get(0);
  private final SimNode b = cluster.primaries().get(1);

  /** The owner of the key "foo". */
  private final SimNode c = cluster.primaries().get(2);

  @Test
  void clientsBehindNatAreGivenTheAnnouncedAddress() {
    c.run("CONFIG SET cluster-announce-client-ipv4 192.0.2.7 cluster-announce-client-port 30003");
    c.run("CONFIG SET cluster-announce-hostname c.example");
    sim.runFor(50);

    assertThat(a.call("GET foo")).isEqualTo("-MOVED 12182 192.0.2.7:30003");
    assertThat(a.call("CLUSTER NODES")).containsPattern(" 192.0.2.7:30003@\\d+,c.example master ");
    assertThat(a.call("CLUSTER SLOTS")).containsSubsequence("192.0.2.7", "30003", "c.example");

    a.run("CONFIG SET cluster-preferred-endpoint-type hostname");
    assertThat(a.call("GET foo")).isEqualTo("-MOVED 12182 c.example:30003");
    assertThat(a.call("CLUSTER SHARDS")).containsPattern("endpoint\\W+c.example");
    a.run("CONFIG SET cluster-preferred-endpoint-type unknown-endpoint");
    assertThat(a.call("GET foo")).isEqualTo("-MOVED 12182 :30003");
  }

  @Test
  void anAnnouncedIpAndPortReplaceThoseThatOtherNodesSaw() {
    c.run("CONFIG SET cluster-announce-ip 192.0.2.8 cluster-announce-port 30004");
    sim.runFor(50);

    assertThat(a.call("GET foo")).isEqualTo("-MOVED 12182 192.0.2.8:30004");
    assertThat(c.call("CLUSTER NODES")).containsPattern(" 192.0.2.8:30004@\\d+ myself");
  }

  @Test
  void anUnfitAnnouncementIsRefused() {
    for (String bad :
        List.of(
            "hostname a_b",
            "human-nodename a,b",
            "ip a,b",
            "client-ipv4 1.2.3",
            "client-ipv4 ::1",
            "client-ipv6 1.2.3.4",
            "client-ipv6 1::2::3",
            "client-ipv6 1:2:3")) {
      assertThat(a.call("CONFIG SET cluster-announce-" + bad)).startsWith("-ERR CONFIG SET failed");
    }
    for (String good : List.of("::", "fe80::1", "1:2:3:4:5:6:7:8", "::ffff:1.2.3.4")) {
      assertThat(a.call("CONFIG SET cluster-announce-client-ipv6", good)).isEqualTo("OK");
    }
  }

  @Test
  void whatSaveConfigSavedSurvivesALossOfPower() {
    c.run("CONFIG SET cluster-announce-hostname c.example cluster-announce-client-port 30003");
    sim.pollUntil("a has heard", () -> a.call("CLUSTER NODES").contains("c.example"));
    c.crash();
    assertThat(a.call("CLUSTER SAVECONFIG")).isEqualTo("OK");
    a.losePower();

    assertThat(a.start().call("CLUSTER NODES")).containsPattern(":30003@\\d+,c.example ");
  }

  @Test
  void aFailedNodeIsShownAsSuch() {
    assertThat(a.run("CLUSTER LINKS").asList()).hasSize(4);
    c.crash();
    sim.runFor(2400);

    assertThat(a.call("CLUSTER INFO"))
        .contains("cluster_state:fail", "cluster_slots_fail:5462", "cluster_voting_nodes_fail:1")
        .containsPattern("cluster_stats_bytes_fail_(sent|received):");
    assertThat(a.call("CLUSTER SHARDS")).containsPattern("health\\W+fail");
    assertThat(a.call("CLUSTER COUNT-FAILURE-REPORTS", cluster.id(c))).isEqualTo("1");
  }

  @Test
  void aNodeThatWasPausedWithPingsUnansweredSuspectsNobody() {
    b.setDelay(400);
    c.setDelay(400);
    sim.pollUntil("a awaits an answer", () -> a.call("CLUSTER NODES").matches("(?s).* - [1-9].*"));
    a.pause();
    a.partitionFrom(b);
    a.partitionFrom(c);
    sim.runFor(10_000);
    a.resume();
    sim.runFor(500);

    assertThat(a.call("CLUSTER NODES")).doesNotContain("fail");
  }
}
