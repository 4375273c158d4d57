package io.baton.cluster.membership;

import static io.baton.cluster.FakeNetwork.NODE_TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.cluster.FakeNetwork;
import io.baton.cluster.FakeNetwork.Node;
import io.baton.cluster.link.Links;
import io.baton.cluster.wire.WireSizes;
import io.baton.protocol.SlotSet;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MembershipTest {
  private final FakeNetwork net = new FakeNetwork(1);

  @Test
  void nodesThatMeetOneNodeAgreeOnEverythingBeforeTheFirstTick() {
    List<SlotSet> shares =
        List.of(SlotSet.range(0, 5000), SlotSet.range(5001, 9999), SlotSet.range(10000, 16383));
    for (int i = 0; i < 6; i++) {
      Node node = net.add();
      node.cluster.addSlots(i < 3 ? shares.get(i) : SlotSet.EMPTY);
      node.cluster.setConfigEpoch(i + 1);
      node.meet(net.nodes.getFirst());
    }
    net.run(50);

    for (Node node : net.nodes) {
      assertThat(node.topology().isFullyCovered()).isTrue();
      assertThat(node.topology().currentEpoch()).isEqualTo(6);
      for (Node other : net.nodes) {
        assertThat(node.view(other).claim()).isEqualTo(other.claim());
        assertThat(node.view(other).clientEndpoint()).isEqualTo(new Endpoint(other.ip, 7000));
        assertThat(node.view(other).isBaton()).isTrue();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5})
  void aChainOfMeetingsBecomesOneClusterWithDistinctEpochs(long seed) {
    FakeNetwork chain = new FakeNetwork(seed);
    Node last = chain.add();
    for (int i = 1; i < 16; i++) {
      Node next = chain.add();
      last.meet(next);
      last = next;
    }
    chain.run(300);

    assertThat(chain.nodes).allMatch(node -> node.topology().members().size() == 16);
    assertThat(chain.nodes).map(node -> node.claim().epoch()).doesNotHaveDuplicates();
  }

  @Test
  void anIdleClusterPingsEachNodeEveryHalfTimeoutAndSavesNothing() {
    Node node = net.form(4).getFirst();
    long sent = node.cluster.traffic().sent().messages();
    int saves = node.saves;
    net.run(2 * NODE_TIMEOUT + 1000);

    long pingsAndPongs = 2L * 3;
    assertThat(node.cluster.traffic().sent().messages() - sent).isEqualTo(4 * pingsAndPongs);
    assertThat(node.saves).isEqualTo(saves);
  }

  @Test
  void aMeetingWaitsForANodeThatStartsLateButNotForEver() {
    Node node = net.add();
    node.cluster.meet("10.0.0.2", 7000, 17000);
    node.cluster.meet("10.0.0.3", 7000, 17000);
    net.run(3000);
    Node late = net.add();
    net.within(1200, () -> late.view(node) != null);

    net.run(NODE_TIMEOUT);
    Node tooLate = net.add();
    net.run(NODE_TIMEOUT);
    assertThat(node.view(tooLate)).isNull();
  }

  @Test
  void theClusterLearnsOfAReplicaAndThenOfItsFirstOffset() {
    Node primary = net.form(2).getFirst();
    Node observer = net.nodes.get(1);
    Node replica = joinAsReplicaOf(primary);

    assertThat(replica.primaries).containsExactly("10.0.0.1:7000");
    assertThat(observer.topology().replicasOf(observer.view(primary)))
        .containsExactly(observer.view(replica));
    assertThat(observer.topology().shardOf(observer.view(replica)))
        .isEqualTo(primary.topology().shardOf(primary.topology().myself()));
    assertThat(observer.view(replica).claim().slots()).isEqualTo(SlotSet.EMPTY);

    replica.offset = 14;
    net.within(110, () -> observer.cluster.replicationOffset(observer.view(replica)) == 14);
  }

  @Test
  void anAnswerThatIsOvertakenByNewsDoesNotUndoIt() {
    for (int seed = 0; seed < 60; seed++) {
      FakeNetwork race = new FakeNetwork(seed);
      Node primary = race.form(1).getFirst();
      Node replica = race.add();
      replica.meet(primary);
      race.run(100);
      primary.cluster.addSlots(SlotSet.of(1000));
      race.run(1 + seed % 3);
      replica.cluster.replicate(replica.view(primary));
      race.run(30);

      assertThat(primary.view(replica).primaryId()).isEqualTo(primary.id());
    }
  }

  @Test
  void aReplicaThatLeavesFoundsAShardOfItsOwn() {
    Node primary = net.form(1).getFirst();
    Node replica = joinAsReplicaOf(primary);
    replica.cluster.stopReplicating();
    net.run(20);

    assertThat(replica.primaries).containsExactly("10.0.0.1:7000", "none");
    assertThat(primary.view(replica).isPrimary()).isTrue();
    assertThat(primary.topology().members())
        .map(primary.topology()::shardOf)
        .doesNotHaveDuplicates();
  }

  @Test
  void aLinkFromAnAddressThatTheBusCannotCarryIsClosed() {
    Node node = net.add();
    Node other = net.add();
    other.ip = "fe80:1111:2222:3333:4444:5555:6666:7777%enp0s31f6";
    other.meet(node);
    net.run(100);

    assertThat(node.topology().members()).hasSize(1);
  }

  @Test
  void aReplicaFollowsItsPrimaryToAnotherShard() {
    Node top = net.form(1).getFirst();
    Node middle = net.add();
    middle.meet(top);
    Node bottom = joinAsReplicaOf(middle);
    middle.cluster.replicate(middle.view(top));

    net.within(20, () -> top.topology().replicasOf(top.topology().myself()).size() == 2);
    assertThat(bottom.primaries).containsExactly("10.0.0.2:7000", "10.0.0.1:7000");
  }

  @Test
  void aRestartedReplicaIsToldItsPrimaryAndFollowsItToANewAddress() {
    Node primary = net.form(2).getFirst();
    Node replica = joinAsReplicaOf(primary);
    replica.primaries.clear();
    replica.restart();
    primary.crash();
    primary.ip = "10.0.0.99";
    primary.start();
    net.run(50);

    assertThat(replica.primaries).containsExactly("10.0.0.1:7000", "10.0.0.99:7000");
    assertThat(replica.file).contains(primary.id() + " 10.0.0.99:7000@17000");
    assertThat(primary.topology().myself().clientEndpoint().host()).isEqualTo("10.0.0.99");
  }

  @Test
  void twoNodesThatBothMovedFindEachOtherByGossip() {
    List<Node> nodes = net.form(3);
    nodes.get(1).crash();
    nodes.get(2).crash();
    nodes.get(1).ip = "10.0.1.1";
    nodes.get(2).ip = "10.0.1.2";
    nodes.get(1).start();
    nodes.get(2).start();

    net.within(NODE_TIMEOUT, () -> nodes.get(1).view(nodes.get(2)).contact.isConnected());
  }

  @Test
  void anotherNodeAtADeadNodesAddressDoesNotJoin() {
    Node node = net.form(2).getFirst();
    Node dead = net.nodes.get(1);
    dead.crash();
    Node stranger = net.add();
    stranger.ip = dead.ip;
    net.run(NODE_TIMEOUT);

    assertThat(stranger.topology().members()).hasSize(1);
    assertThat(node.view(stranger)).isNull();
    assertThat(node.cluster.describe(node.view(dead), "", 0)).contains(" :0@0 master,noaddr ");
  }

  @Test
  void redialsBackOffUntilTheNodeCallsBack() {
    Node node = net.form(2).getFirst();
    Node other = net.nodes.get(1);
    other.crash();
    node.dials = 0;
    net.run(20_000);
    assertThat(node.dials).isBetween(20, 25);

    other.start();
    net.within(20, () -> node.view(other).contact.isConnected());
  }

  @Test
  void aLinkWhosePingGoesUnansweredIsReplaced() {
    Node node = net.form(2).getFirst();
    net.cut(node, net.nodes.get(1));
    node.dials = 0;
    net.run(NODE_TIMEOUT + 500);

    assertThat(node.dials).isEqualTo(1);
    assertThat(node.cluster.describe(node.view(net.nodes.get(1)), "", 7000))
        .contains("disconnected");
  }

  @Test
  void aForgottenNodeIsForgottenByAllAndStaysSoThoughItGoesOnPinging() {
    List<Node> nodes = net.form(4);
    Node gone = nodes.getLast();
    nodes.getFirst().cluster.forget(nodes.getFirst().view(gone));
    net.run(120_000);

    for (Node node : nodes.subList(0, 3)) {
      assertThat(node.view(gone)).isNull();
      assertThat(node.owner(300)).isNull();
      assertThat(node.topology().assignedSlots()).isEqualTo(300);
      assertThat(node.file).doesNotContain(gone.id().hex());
    }
  }

  @Test
  void aForgottenNodeThatAsksToMeetJoinsWhenItsBanEnds() {
    List<Node> nodes = net.form(3);
    Node gone = nodes.getLast();
    nodes.getFirst().cluster.forget(nodes.getFirst().view(gone));
    net.run(100);
    gone.meet(nodes.getFirst());
    net.run(55_000);
    assertThat(nodes.getFirst().view(gone)).isNull();

    net.within(NODE_TIMEOUT, () -> nodes.get(1).view(gone) != null);
  }

  @Test
  void garbageClosesItsOwnLinkOnly() {
    Node node = net.form(2).getFirst();
    Node other = net.nodes.get(1);
    List<String> events = new ArrayList<>();
    other.dial(new Endpoint(node.ip, 17000), recorder(events)).send(new byte[64]);
    net.run(10);

    assertThat(events).containsExactly("closed");
    assertThat(other.view(node).contact.isConnected()).isTrue();
  }

  @Test
  void anAcceptedLinkThatStaysSilentIsClosed() {
    Node node = net.add();
    List<String> events = new ArrayList<>();
    net.add().dial(new Endpoint(node.ip, 17000), recorder(events));
    net.run(62_000);

    assertThat(events).containsExactly("closed");
  }

  @Test
  void aLinkThatTakesNothingIsClosedAtTheLimit() {
    Node node = net.form(2).getFirst();
    net.cut(node, net.nodes.get(1));
    for (int epoch = 10; epoch < 10 + Links.MAX_UNSENT_BYTES / WireSizes.HEADER_BYTES; epoch++) {
      node.cluster.setConfigEpoch(epoch);
      net.run(1);
    }

    assertThat(node.cluster.traffic().overflowedLinks()).isEqualTo(1);
  }

  private Node joinAsReplicaOf(Node primary) {
    Node replica = net.add();
    replica.meet(primary);
    net.run(100);
    replica.cluster.replicate(replica.view(primary));
    net.run(20);
    return replica;
  }

  private static Link.Listener recorder(List<String> events) {
    return new Link.Listener() {
      @Override
      public void received(byte[] bytes, int offset, int length) {
        events.add("received");
      }

      @Override
      public void closed(String reason) {
        events.add("closed");
      }
    };
  }
}
