package io.baton.cluster.membership;

import static io.baton.cluster.FakeNetwork.BUS_PORT;
import static io.baton.cluster.FakeNetwork.NODE_TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.cluster.FakeNetwork;
import io.baton.cluster.FakeNetwork.Node;
import io.baton.cluster.model.NodeId;
import io.baton.cluster.model.Profile;
import io.baton.cluster.wire.Message;
import io.baton.cluster.wire.Packet;
import io.baton.cluster.wire.PacketReader;
import io.baton.cluster.wire.PacketWriter;
import io.baton.cluster.wire.WireSizes;
import io.baton.protocol.SlotSet;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Situations that have broken other clusters' buses. */
class BusHazardsTest {
  private final FakeNetwork net = new FakeNetwork(1);

  @Test
  void hundredsOfDeadNodesCostADialASecondEachAndOneReportFromEachPrimary() {
    List<Node> alive = net.form(3);
    Random random = new Random(2);
    StringBuilder dead = new StringBuilder();
    for (int i = 0; i < 300; i++) {
      dead.append(NodeId.random(random))
          .append(" 10.9.%d.%d:7000@17000 master - 0 0 0 connected\n".formatted(i / 100, i % 100));
    }
    for (Node node : alive) {
      node.file = dead + node.file;
      node.restart();
    }
    Node node = alive.getFirst();
    net.run(2 * NODE_TIMEOUT);
    node.dials = 0;
    net.run(10_000);

    assertThat(node.dials).isBetween(300 * 9, 300 * 10);
    assertThat(node.topology().failing())
        .hasSize(300)
        .allMatch(member -> member.isFailed() && node.cluster.failureReports(member) == 2);
  }

  @Test
  void nodesThatAllRestartWithEachOthersOrNewIpsFindEachOtherByHostname() {
    List<Node> nodes = net.form(5);
    nodes.forEach(node -> node.configure(named("node-" + nodes.indexOf(node))));
    net.run(100);
    nodes.forEach(Node::crash);
    for (int i = 0; i < nodes.size(); i++) {
      nodes.get(i).ip = "10.0.0." + (i + 4);
    }
    nodes.forEach(Node::start);
    net.run(2000);

    for (Node node : nodes) {
      for (Node other : nodes) {
        Member member = node.view(other);
        assertThat(member.clientEndpoint().host()).isEqualTo(other.ip);
        assertThat(member.isMyself() || member.contact.isConnected()).isTrue();
      }
    }
  }

  @Test
  void aHostnameThatLeadsToAnotherNodeDoesNotCostAMemberItsAddress() {
    List<Node> nodes = net.form(3);
    nodes.forEach(node -> node.configure(named("balancer")));
    net.run(100);
    Node last = nodes.getLast();
    last.crash();
    net.run(5000);

    assertThat(nodes.get(1).view(last).clientEndpoint().host()).isEqualTo(last.ip);
  }

  @Test
  void clustersDoNotMergeWhenADeadNodesIpPassesToTheOtherOne() {
    List<Node> ours = net.form(3);
    Node dead = ours.getLast();
    dead.crash();
    Node foreigner = net.add();
    Node itsPeer = net.add();
    foreigner.ip = dead.ip;
    foreigner.meet(itsPeer);
    net.run(3 * NODE_TIMEOUT);

    assertThat(List.of(foreigner, itsPeer)).allMatch(node -> node.topology().members().size() == 2);
    assertThat(ours).allMatch(node -> node.topology().members().size() == 3);
    assertThat(ours.getFirst().view(dead).isFailed()).isTrue();
  }

  @Test
  void ofTwoPrimariesWithOneEpochTheLowerIdTakesTheNextCurrentEpoch() {
    List<Node> pair = new ArrayList<>(List.of(net.add(), net.add()));
    pair.sort(Comparator.comparing(Node::id));
    for (Node node : pair) {
      node.cluster.addSlots(SlotSet.of(0));
      node.cluster.setConfigEpoch(5);
    }
    pair.getLast().cluster.observeEpoch(9);
    pair.getFirst().meet(pair.getLast());
    net.run(100);

    assertThat(pair).map(node -> node.claim().epoch()).containsExactly(10L, 5L);
    assertThat(pair).allMatch(node -> pair.getFirst().id().equals(node.owner(0)));
  }

  @Test
  void anOversizedPacketOrARepeatOfNothingClosesItsOwnLinkOnly() {
    Node node = net.form(2).getFirst();
    Node other = net.nodes.get(1);
    byte[] repeat = PacketWriter.write(new Packet.Repeat(Message.Kind.PING, 0));
    byte[] oversized = repeat.clone();
    ByteBuffer.wrap(oversized).putInt(WireSizes.LENGTH_AT, PacketReader.MAX_PACKET_BYTES + 1);
    List<String> closed = new ArrayList<>();
    for (byte[] packet : List.of(repeat, oversized)) {
      other.dial(new Endpoint(node.ip, BUS_PORT), closings(closed)).send(packet);
    }
    net.run(10);

    assertThat(closed).hasSize(2);
    assertThat(node.cluster.links()).hasSize(2);
  }

  private static BusOptions named(String hostname) {
    return new BusOptions("", 0, 0, new Profile(hostname, "", "", "", 0, 0, 0), true);
  }

  private static Link.Listener closings(List<String> reasons) {
    return new Link.Listener() {
      @Override
      public void received(byte[] bytes, int offset, int length) {}

      @Override
      public void closed(String reason) {
        reasons.add(reason);
      }
    };
  }
}
