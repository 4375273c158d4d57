package io.baton.remote.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.baton.protocol.resp.Reply;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ConvergenceTest {
  private final CannedNode primary =
      new CannedNode(
          "a h:1@2 myself,master - 0 0 1 connected 0-16383\nb h:3@4 slave a 0 0 1 connected");
  private final CannedNode replica =
      new CannedNode(
          "a h:1@2 master - 0 0 1 connected 0-16383\nb h:3@4 myself,slave a 0 0 1 connected");
  private final Convergence both = new Convergence(List.of(primary, replica));

  @Test
  void formingAFormedClusterChangesNothing() throws Exception {
    new ClusterFormation(Waiter.sleeping(Duration.ZERO)).form(List.of(primary, replica), 1);

    assertThat(primary.changes).isEmpty();
    assertThat(replica.changes).isEmpty();
  }

  @Test
  void aNodeThatIsNotReadyIsWaitedForOnlyWhileItIsNew() throws IOException {
    replica.server = "ready:0\nreadiness:warming_up\nuptime_in_seconds:29";
    assertThat(both.settled())
        .hasValueSatisfying(unmet -> assertThat(unmet).endsWith("warming_up"));

    replica.server = replica.server.replace("29", "30");
    assertThat(both.settled()).isEmpty();
  }

  @Test
  void aSuspectedNodeIsNotConnected() throws IOException {
    primary.nodes = primary.nodes.replace("slave", "slave,fail?");

    assertThat(both.connected()).contains("h:1 is not connected to h:3");
  }

  @Test
  void aRoleThatHasNotSpreadIsADisagreement() throws IOException {
    primary.nodes = primary.nodes.replace("slave a", "master -");

    assertThat(both.connected()).isEmpty();
    assertThat(both.agreed()).contains("h:1 and h:3 disagree on roles or slots");
  }

  @Test
  void onlySettlingWaitsForNodesThatAreNotAsked() throws IOException {
    primary.nodes += "\nc h:5@6 master,fail - 0 0 0 disconnected";

    assertThat(both.agreed()).isEmpty();
    assertThat(both.settled()).contains("h:3 and h:1 disagree on roles or slots");
  }

  @Test
  void aWaitThatRunsOutSaysWhatWasMissing() {
    primary.offset = 10;

    assertThatIOException()
        .isThrownBy(() -> Waiter.sleeping(Duration.ZERO).until(both::settled))
        .withMessageEndingWith("h:3 has not caught up with its primary");
  }

  private static final class CannedNode implements NodeHandle {
    final List<String> changes = new ArrayList<>();
    String nodes;
    String server = "ready:1";
    long offset;

    CannedNode(String nodes) {
      this.nodes = nodes;
    }

    @Override
    public Endpoint endpoint() {
      return new Endpoint("h", 1);
    }

    @Override
    public Reply require(String... words) {
      String command = String.join(" ", words);
      return new Reply.Status(
          switch (command) {
            case "CLUSTER NODES" -> nodes;
            case "INFO server" -> server;
            case "CLUSTER INFO" -> "cluster_state:ok";
            case "INFO replication" -> "master_link_status:up\nmaster_repl_offset:" + offset;
            default -> {
              changes.add(command);
              yield "OK";
            }
          });
    }
  }
}
