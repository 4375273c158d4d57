package io.baton.cluster.membership;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.cluster.FakeNetwork;
import io.baton.cluster.FakeNetwork.Node;
import io.baton.protocol.SlotSet;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

class RandomHandoversTest {
  @Property(seed = "1", tries = 50, shrinking = ShrinkingMode.OFF)
  void staleViewsCostNobodyASlotAndHealInTheEnd(@ForAll long seed) {
    Random random = new Random(seed);
    FakeNetwork net = new FakeNetwork(seed);
    List<Node> nodes = new ArrayList<>(net.form(5));
    for (int round = 0; round < 30; round++) {
      Collections.shuffle(nodes, random);
      switch (random.nextInt(6)) {
        case 0 -> net.cut(nodes.get(2), nodes.get(random.nextInt(2)));
        case 1 -> nodes.get(2).restart();
        case 2 -> net.heal();
        default -> net.run(random.nextInt(10));
      }
      SlotSet slots = nodes.get(0).claim().slots().filter(_ -> random.nextInt(3) == 0);
      handOver(net, slots, nodes.get(0), nodes.get(1));
    }
    net.heal();
    net.run(1200);

    for (Node node : nodes) {
      assertThat(node.lost).isEqualTo(SlotSet.EMPTY);
      assertThat(node.topology().assignedSlots()).isEqualTo(500);
      for (Node other : nodes) {
        assertThat(node.topology().slotsOf(node.view(other))).isEqualTo(other.topology().mySlots());
      }
    }
  }

  /** The calls that a slot move makes on the bus, in its order. */
  private static void handOver(FakeNetwork net, SlotSet slots, Node source, Node target) {
    source.mayChangeEpoch = false;
    target.mayChangeEpoch = false;
    long epoch = target.cluster.reserveEpoch(source.topology().currentEpoch());
    source.cluster.withhold(slots);
    target.cluster.claim(slots, epoch);
    source.cluster.learnClaim(target.id(), target.claim());
    net.run(20);
    if (!target.cluster.majorityKnowsMyClaim()) {
      net.heal();
      net.within(1200, target.cluster::majorityKnowsMyClaim);
    }
    source.cluster.disown(slots, target.id());
    source.mayChangeEpoch = true;
    target.mayChangeEpoch = true;
    net.run(15);
  }
}
