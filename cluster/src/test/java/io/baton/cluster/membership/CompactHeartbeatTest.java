package io.baton.cluster.membership;

import static io.baton.cluster.FakeNetwork.NODE_TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.cluster.FakeNetwork;
import io.baton.cluster.FakeNetwork.Node;
import io.baton.cluster.model.Profile;
import io.baton.cluster.wire.BusTraffic;
import io.baton.cluster.wire.WireSizes;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CompactHeartbeatTest {
  private static final BusOptions CLASSIC = new BusOptions("", 0, 0, Profile.NONE, false);

  private final FakeNetwork net = new FakeNetwork(1);
  private final List<Node> nodes = net.form(8);
  private final Node first = nodes.getFirst();
  private final Node last = nodes.getLast();

  @BeforeEach
  void settle() {
    net.run(2 * NODE_TIMEOUT);
  }

  @Test
  void idleNodesSendOnlyTheirOffsets() {
    first.offset = 1234;

    assertThat(bytesPerMessage(first)).isEqualTo(WireSizes.LIGHT_BYTES);
    assertThat(last.cluster.replicationOffset(last.view(first))).isEqualTo(1234);
  }

  @Test
  void aNodeThatTurnsThemOffIsSentNoneAndSendsNone() {
    first.configure(CLASSIC);
    net.run(100);
    long received = first.cluster.traffic().received().compactHeartbeats();

    assertThat(bytesPerMessage(first))
        .isGreaterThan(WireSizes.HEADER_BYTES + WireSizes.GOSSIP_ENTRY_BYTES);
    assertThat(first.cluster.traffic().received().compactHeartbeats()).isEqualTo(received);
  }

  @Test
  void aDeadNodeCostsTheOthersLinksNothingOnceItIsKnownToHaveFailed() {
    last.crash();
    net.within(NODE_TIMEOUT + 400, () -> first.view(last).isFailed());
    net.run(2 * NODE_TIMEOUT);
    BusTraffic.Flow received = first.cluster.traffic().received();
    long full = received.messages() - received.compactHeartbeats();
    net.run(3 * NODE_TIMEOUT);

    assertThat(received.messages() - received.compactHeartbeats()).isEqualTo(full);
    assertThat(first.cluster.failureReports(first.view(last))).isEqualTo(6);
  }

  @Test
  void aNodeThatLostTheNewsOfAMemberStillLearnsOfIt() {
    String fileWithoutNewcomer = last.file;
    Node newcomer = net.add();
    newcomer.meet(first);
    net.run(2 * NODE_TIMEOUT);
    last.crash();
    last.file = fileWithoutNewcomer;
    last.start();

    net.within(2 * NODE_TIMEOUT, () -> last.view(newcomer) != null);
  }

  private long bytesPerMessage(Node node) {
    BusTraffic.Flow sent = node.cluster.traffic().sent();
    long bytes = sent.bytes();
    long messages = sent.messages();
    net.run(NODE_TIMEOUT);
    return (sent.bytes() - bytes) / (sent.messages() - messages);
  }
}
