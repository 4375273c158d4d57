package io.baton.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.doctor.Finding.Kind;
import io.baton.protocol.peer.InfoFields;
import io.baton.remote.topology.TopologyView;
import io.baton.runtime.Endpoint;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The risks that need several hosts, or nodes that stay at odds, planted in what nodes report. */
class PlacementTest {
  private static final List<String> SLOTS = List.of("0-5460", "5461-10922", "10923-16383");

  @Test
  void shardsSpreadOverThreeHostsAreSafe() {
    assertThat(findings("abc", "bca", SLOTS)).isEmpty();
  }

  @Test
  void aShardOnOneHost() {
    assertThat(findings("abc", "aca", SLOTS))
        .singleElement()
        .returns(Kind.SHARD_ON_ONE_HOST, Finding::kind)
        .asString()
        .contains("a:7000 and all its replicas");
  }

  @Test
  void aMajorityOnOneHost() {
    assertThat(findings("aac", "bca", SLOTS))
        .singleElement()
        .returns(Kind.MAJORITY_ON_ONE_HOST, Finding::kind)
        .asString()
        .contains("2 of the 3 primaries run on a");
  }

  @Test
  void nodesThatDisagree() {
    assertThat(findings("abc", "bca", List.of("0-5470", "5471-10922", "10923-16383")))
        .singleElement()
        .returns(Kind.NODES_DISAGREE, Finding::kind)
        .asString()
        .contains("a:7005", "5461-5470");
  }

  /** Each letter is the host of a node. The last node has a view of its own. */
  private static List<Finding> findings(String primaries, String replicas, List<String> lastView) {
    String hosts = primaries + replicas;
    Map<Endpoint, NodeFacts> facts = new LinkedHashMap<>();
    for (int node = 0; node < hosts.length(); node++) {
      TopologyView view = view(hosts, node, node == hosts.length() - 1 ? lastView : SLOTS);
      Endpoint address = view.myself().address();
      var cluster = new NodeFacts.ClusterFacts(view, view, List.of(), new Report.Bus(0, 0));
      InfoFields info = InfoFields.parse("master_link_status:up");
      facts.put(
          address,
          new NodeFacts(
              address, info, Map.of(), null, KeyFacts.NONE, Map.of(), Map.of(), cluster, null));
    }
    TopologyView view = view(hosts, 0, SLOTS);
    List<Finding> findings = new ArrayList<>();
    new Availability(new Examination(view, facts, Map.of(), Set.of()), view, findings::add).check();
    return findings;
  }

  private static TopologyView view(String hosts, int myself, List<String> slots) {
    StringBuilder lines = new StringBuilder();
    for (int node = 0; node < hosts.length(); node++) {
      String role =
          node < 3
              ? "master - 0 0 1 connected " + slots.get(node)
              : "slave id" + (node - 3) + " 0 0 1 connected";
      lines.append(
          "id%d %c:%d@1 %s%s\n"
              .formatted(
                  node, hosts.charAt(node), 7000 + node, node == myself ? "myself," : "", role));
    }
    return TopologyView.parse(lines.toString(), new Endpoint("asked", 1));
  }
}
