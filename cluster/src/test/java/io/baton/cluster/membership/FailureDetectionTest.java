package io.baton.cluster.membership;

import static io.baton.cluster.FakeNetwork.NODE_TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.cluster.FakeNetwork;
import io.baton.cluster.FakeNetwork.Node;
import java.util.List;
import org.junit.jupiter.api.Test;

class FailureDetectionTest {
  private final FakeNetwork net = new FakeNetwork(1);
  private final List<Node> nodes = net.form(7);
  private final Node first = nodes.getFirst();
  private final Node victim = nodes.getLast();
  private final List<Node> others = nodes.subList(0, 6);

  @Test
  void aCrashedPrimaryFailsEverywhereRightAfterTheNodeTimeout() {
    victim.crash();
    net.run(NODE_TIMEOUT);
    assertThat(others).noneMatch(node -> node.view(victim).isFailing());

    net.within(400, this::failedEverywhere);
    assertThat(first.topology().failedSlots()).isEqualTo(100);
    assertThat(first.cluster.describe(first.view(victim), victim.ip, 7000))
        .contains(" master,fail ");
  }

  @Test
  void aMinorityOnlySuspectsAndItsReportsAreCountedOnce() {
    List<Node> minority = nodes.subList(0, 3);
    minority.forEach(node -> net.cut(node, victim));
    net.run(5 * NODE_TIMEOUT);

    assertThat(minority).allMatch(node -> node.view(victim).isSuspected());
    assertThat(first.cluster.describe(first.view(victim), victim.ip, 7000))
        .contains(" master,fail? ");
    assertThat(reportsAt(nodes.get(4))).isEqualTo(3);

    net.heal();
    net.within(NODE_TIMEOUT, () -> others.stream().allMatch(node -> reportsAt(node) == 0));
    assertThat(others).noneMatch(node -> node.view(victim).isFailing());
  }

  @Test
  void theReportOfADeadReporterExpires() {
    Node listener = nodes.get(4);
    net.cut(first, victim);
    net.within(3 * NODE_TIMEOUT, () -> reportsAt(listener) == 1);
    first.crash();

    net.run(2 * NODE_TIMEOUT - 10);
    assertThat(reportsAt(listener)).isOne();
    net.run(20);
    assertThat(reportsAt(listener)).isZero();
  }

  @Test
  void aPrimaryThatReturnsWithItsSlotsStaysFailedForTwoTimeouts() {
    victim.crash();
    net.within(2 * NODE_TIMEOUT, this::failedEverywhere);
    victim.start();

    net.run(2 * NODE_TIMEOUT - 100);
    assertThat(failedEverywhere()).isTrue();
    net.within(NODE_TIMEOUT, () -> others.stream().noneMatch(n -> n.view(victim).isFailing()));
    assertThat(first.topology().failedSlots()).isZero();
  }

  @Test
  void aNodeWithoutSlotsIsClearedAsSoonAsItAnswers() {
    Node spare = net.add();
    spare.meet(first);
    net.run(500);
    spare.crash();
    net.within(2 * NODE_TIMEOUT, () -> nodes.stream().allMatch(n -> n.view(spare).isFailed()));

    spare.start();
    net.within(200, () -> nodes.stream().noneMatch(node -> node.view(spare).isFailing()));
  }

  private boolean failedEverywhere() {
    return others.stream().allMatch(node -> node.view(victim).isFailed());
  }

  private int reportsAt(Node node) {
    return node.cluster.failureReports(node.view(victim));
  }
}
