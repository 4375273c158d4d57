package io.baton.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.doctor.Finding.Kind;
import io.baton.protocol.peer.InfoFields;
import io.baton.remote.topology.TopologyView;
import io.baton.runtime.Endpoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Heartbeats cost this much only with hundreds of nodes, so they are planted in a node's report.
 */
class BusTrafficTest {
  private static final long MEGABYTE = 1 << 20;

  @Test
  void lessThanAMegabyteASecondIsHealthy() {
    assertThat(findings(MEGABYTE - 1, "no")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"no, cluster-compact-heartbeats yes", "yes, Raise cluster-node-timeout"})
  void theRemedyDependsOnTheKindOfHeartbeat(String compact, String remedy) {
    assertThat(findings(MEGABYTE, compact))
        .singleElement()
        .returns(Kind.BUS_TRAFFIC, Finding::kind)
        .asString()
        .contains("a:7000 sends", remedy);
  }

  private static List<Finding> findings(long bytesPerSecond, String compact) {
    var address = new Endpoint("a", 7000);
    TopologyView view =
        TopologyView.parse("id a:7000@1 myself,master - 0 0 1 connected 0-16383", address);
    var node =
        new NodeFacts(
            address,
            InfoFields.parse(""),
            Map.of("cluster-compact-heartbeats", compact),
            null,
            KeyFacts.NONE,
            Map.of(),
            Map.of(),
            new NodeFacts.ClusterFacts(view, view, List.of(), new Report.Bus(bytesPerSecond, 0)),
            null);
    List<Finding> findings = new ArrayList<>();
    new RequestSkew(node, findings::add).check();
    return findings;
  }
}
