package io.baton.cluster.membership;

import static io.baton.cluster.FakeNetwork.NODE_TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.cluster.FakeNetwork;
import io.baton.cluster.FakeNetwork.Node;
import io.baton.cluster.model.Claim;
import io.baton.protocol.SlotSet;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Three primaries: a has slots 0-99 at epoch 1, b 100-199 at epoch 2, c 200-299 at epoch 3. */
class OwnershipTest {
  private static final SlotSet MOVED = SlotSet.range(0, 9);
  private static final SlotSet OF_A = SlotSet.range(0, 99);

  private final FakeNetwork net = new FakeNetwork(1);
  private final List<Node> nodes = net.form(3);
  private final Node a = nodes.get(0);
  private final Node b = nodes.get(1);
  private final Node c = nodes.get(2);

  @Test
  void aHigherClaimSpreadsAtOnceAndItsLoserIsTold() {
    long sent = b.cluster.traffic().sent().messages();
    int saves = b.saves;
    b.cluster.claim(OF_A, b.cluster.reserveEpoch(10));
    assertThat(b.cluster.traffic().sent().messages()).isEqualTo(sent);
    assertThat(b.saves).isEqualTo(saves);
    net.run(20);

    assertThat(b.claim()).isEqualTo(new Claim(11, SlotSet.range(0, 199)));
    assertThat(nodes).allMatch(node -> b.id().equals(node.owner(0)));
    assertThat(a.lost).isEqualTo(OF_A);
    assertThat(a.topology().mySlots()).isEqualTo(SlotSet.EMPTY);
    assertThat(a.topology().myself().isPrimary()).isTrue();
  }

  @Test
  void reservingAnEpochLeavesMyOwn() {
    assertThat(a.cluster.reserveEpoch(0)).isEqualTo(4);
    a.cluster.observeEpoch(20);
    assertThat(a.cluster.reserveEpoch(7)).isEqualTo(21);
    assertThat(a.claim().epoch()).isEqualTo(1);
  }

  @Test
  void aSecondHandClaimCountsOnlyAboveTheRecordedEpoch() {
    Claim recorded = a.view(b).claim();
    a.cluster.learnClaim(b.id(), new Claim(1, SlotSet.of(500)));
    a.cluster.learnClaim(b.id(), new Claim(2, SlotSet.of(500)));
    assertThat(a.view(b).claim()).isEqualTo(recorded);

    a.cluster.learnClaim(b.id(), new Claim(4, SlotSet.of(500)));
    assertThat(a.owner(500)).isEqualTo(b.id());
    assertThat(a.topology().currentEpoch()).isEqualTo(4);
  }

  @Test
  void aSlotThatNobodyClaimsKeepsItsOwnerAndThenAnyClaimWins() {
    c.cluster.withhold(SlotSet.of(200));
    net.run(110);
    assertThat(b.view(c).claim()).isEqualTo(new Claim(3, SlotSet.range(201, 299)));
    assertThat(nodes).allMatch(node -> c.id().equals(node.owner(200)));

    a.cluster.addSlots(SlotSet.of(200));
    net.run(20);
    assertThat(nodes).allMatch(node -> a.id().equals(node.owner(200)));
  }

  @Test
  void withheldSlotsStayMineWhoeverClaimsThem() {
    a.cluster.withhold(MOVED);
    b.cluster.claim(MOVED, 4);
    net.run(20);

    assertThat(a.owner(0)).isEqualTo(b.id());
    assertThat(a.lost).isEqualTo(SlotSet.EMPTY);
    a.crash();
    a.load();
    assertThat(a.topology().mySlots()).isEqualTo(OF_A);

    a.cluster.withhold(MOVED);
    a.resume();
    net.run(20);
    assertThat(a.lost).isEqualTo(SlotSet.EMPTY);
  }

  @Test
  void withholdingEndsWithAClaimOrARestart() {
    a.cluster.withhold(OF_A);
    a.cluster.claim(MOVED, 0);
    assertThat(a.claim()).isEqualTo(new Claim(1, MOVED));

    net.run(20);
    a.restart();
    assertThat(a.claim()).isEqualTo(new Claim(1, OF_A));
  }

  @Test
  void disownedSlotsPassToTheSuccessorUnlessClaimed() {
    a.crash();
    a.load();
    a.cluster.withhold(MOVED);
    a.cluster.learnClaim(c.id(), new Claim(4, SlotSet.of(1)));
    a.cluster.disown(MOVED, b.id());

    assertThat(a.topology().mySlots()).isEqualTo(SlotSet.range(10, 99));
    assertThat(a.owner(0)).isEqualTo(b.id());
    assertThat(a.owner(1)).isEqualTo(c.id());
  }

  @Test
  void aThirdPartysUpdateSuspendsASlotUntilTheRivalConfirms() {
    suspendOnA();
    assertThat(a.owner(0)).isEqualTo(b.id());
    assertThat(a.claim().slots()).isEqualTo(OF_A.minus(MOVED));
    assertThat(a.topology().mySlots()).isEqualTo(OF_A);
    assertThat(a.lost).isEqualTo(SlotSet.EMPTY);

    net.heal();
    net.run(1100);
    assertThat(a.lost).isEqualTo(MOVED);
    assertThat(a.topology().mySlots()).isEqualTo(OF_A.minus(MOVED));
  }

  @Test
  void aSuspendedSlotComesBackWhenTheRivalDeniesIt() {
    suspendOnA();
    b.cluster.disown(MOVED, a.id());
    net.heal();
    net.run(1100);

    assertThat(a.claim().slots()).isEqualTo(OF_A);
    assertThat(a.lost).isEqualTo(SlotSet.EMPTY);
    assertThat(nodes).allMatch(node -> a.id().equals(node.owner(0)));
  }

  @Test
  void aSuspensionOutlastsAHigherEpochAndARestart() {
    suspendOnA();
    a.cluster.claim(SlotSet.of(1000), 9);
    net.run(20);
    a.restart();
    net.run(20);
    assertThat(nodes).allMatch(node -> b.id().equals(node.owner(0)));

    net.heal();
    net.run(1100);
    assertThat(a.lost).isEqualTo(MOVED);
    assertThat(b.lost).isEqualTo(SlotSet.EMPTY);
  }

  @Test
  void aNodeTakesBackAnEpochThatItLostButNotTheSlots() {
    a.diskStalled = true;
    a.cluster.claim(SlotSet.of(1000), 9);
    net.run(20);
    a.mayChangeEpoch = false;
    a.restart();
    net.run(500);
    assertThat(a.claim().epoch()).isEqualTo(1);
    assertThat(b.view(a).claim().epoch()).isEqualTo(9);

    a.mayChangeEpoch = true;
    net.run(110);
    assertThat(a.claim()).isEqualTo(new Claim(9, OF_A));
    assertThat(b.view(a).claim()).isEqualTo(a.claim());
  }

  @Test
  void inACollisionTheLowerIdTakesTheNextEpochOnceItMay() {
    Node lower = a.id().compareTo(b.id()) < 0 ? a : b;
    Node higher = lower.equals(a) ? b : a;
    lower.mayChangeEpoch = false;
    a.cluster.claim(SlotSet.of(1000), 5);
    b.cluster.claim(SlotSet.of(1000), 5);
    net.run(500);
    assertThat(lower.claim().epoch()).isEqualTo(5);
    assertThat(higher.lost).isEqualTo(SlotSet.EMPTY);

    lower.mayChangeEpoch = true;
    net.run(110);
    assertThat(lower.claim().epoch()).isEqualTo(6);
    assertThat(higher.claim().epoch()).isEqualTo(5);
    assertThat(higher.lost).isEqualTo(SlotSet.of(1000));
  }

  @Test
  void aMajorityKnowsMyClaimOnlyOnceItAnswersAPingThatCarriedIt() {
    net.cut(a, c);
    a.cluster.claim(SlotSet.of(1000), 4);
    net.run(0);
    net.cut(a, b);
    a.cluster.claim(SlotSet.of(1001), 4);
    net.run(100);
    assertThat(a.cluster.majorityKnowsMyClaim()).isFalse();

    net.heal();
    net.within(110, a.cluster::majorityKnowsMyClaim);
    assertThat(List.of(b, c)).anyMatch(node -> node.view(a).claim().equals(a.claim()));
  }

  @Test
  void anAnswerToAnEarlierPingConfirmsNothing() {
    net.cut(a, c);
    for (int slot = 1000; slot < 1050; slot++) {
      a.cluster.addSlots(SlotSet.of(slot));
      net.run(1);
      assertThat(a.cluster.majorityKnowsMyClaim()).isFalse();
    }
    net.within(6, a.cluster::majorityKnowsMyClaim);
    assertThat(b.view(a).claim()).isEqualTo(a.claim());
  }

  @Test
  void aRestartedNodeAsksTheMajorityAgain() {
    a.restart();
    assertThat(a.cluster.majorityKnowsMyClaim()).isFalse();
    net.within(6, a.cluster::majorityKnowsMyClaim);
  }

  /** Only c hears that b has taken slots of a, and tells a at its next heartbeat. */
  private void suspendOnA() {
    net.cut(a, b);
    b.cluster.claim(MOVED, 4);
    net.within(NODE_TIMEOUT, () -> b.id().equals(a.owner(0)));
    net.run(20);
  }
}
