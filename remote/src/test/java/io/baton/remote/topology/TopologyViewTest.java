package io.baton.remote.topology;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.baton.protocol.KeySlot;
import io.baton.protocol.SlotSet;
import io.baton.runtime.Endpoint;
import java.util.BitSet;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TopologyViewTest {
  private static final Endpoint ASKED = new Endpoint("asked", 7000);
  private static final String NODES =
      """
      a :7000@17000 myself,master - 0 0 3 connected 100-199 300 [300->-b] [7-<-b]
      b ::1:7001@17001,b.example,shard-id=x master,fail? - 0 0 2 connected 0-99
      c 10.0.0.3:7002@17002 slave a 0 0 3 disconnected
      d :0@0 master,fail,noaddr - 0 0 1 disconnected
      e 10.0.0.5:7004@17004 handshake - 0 0 0 connected
      """;

  private final TopologyView view = TopologyView.parse(NODES, ASKED);

  @Test
  void aLineGivesItsAddressEpochAndSlots() {
    assertThat(view.myself().ref()).isEqualTo(new NodeRef("a", ASKED, 17_000));
    assertThat(view.myself().configEpoch()).isEqualTo(3);
    assertThat(view.myself().slots()).hasToString("100-199,300");
    assertThat(view.myself().openSlots())
        .containsExactly(
            new NodeView.OpenSlot(300, false, "b"), new NodeView.OpenSlot(7, true, "b"));
    assertThat(view.owner(7).orElseThrow().address()).isEqualTo(new Endpoint("::1", 7001));
  }

  @Test
  void suspicionIsNotFailureAndAHandshakeIsNoMember() {
    assertThat(view.members()).extracting(NodeView::id).containsExactly("a", "b", "c", "d");
    assertThat(view.members())
        .filteredOn(NodeView::failed)
        .extracting(NodeView::id)
        .containsExactly("d");
    assertThat(view.members()).filteredOn(NodeView::isReachable).containsExactly(view.myself());
    assertThat(view.isHandshaking()).isTrue();
  }

  @Test
  void shardsComeInTheOrderOfTheirSlots() {
    assertThat(view.shards()).extracting(ShardView::id).containsExactly("b", "a", "d");
    assertThat(view.shardOf(view.myself()).replicas())
        .extracting(NodeView::id)
        .containsExactly("c");
  }

  @Test
  void aLostPrimaryStaysInItsShardBehindItsSuccessor() {
    TopologyView named = TopologyView.parse(NODES, Map.of("a", "s1", "d", "s1"), ASKED);

    assertThat(named.shard("s1").orElseThrow().members())
        .extracting(NodeView::id)
        .containsExactly("a", "d", "c");
  }

  @Test
  void viewsAgreeOnRolesAndSlotsWhateverTheirLinks() {
    assertThat(
            view.agreesWith(TopologyView.parse(NODES.replace("disconnected", "connected"), ASKED)))
        .isTrue();
    assertThat(view.agreesWith(TopologyView.parse(NODES.replace("0-99", "0-98"), ASKED))).isFalse();
    assertThat(view.agreesWith(TopologyView.parse(NODES.replace("slave a", "slave b"), ASKED)))
        .isFalse();
  }

  @Property(tries = 100)
  void anySetOfSlotsIsReadBack(@ForAll Set<@IntRange(max = KeySlot.COUNT - 1) Integer> chosen) {
    var bits = new BitSet();
    chosen.forEach(bits::set);
    SlotSet slots = SlotSet.copyOf(bits);

    String line = "a h:1@2 myself,master - 0 0 1 connected " + slots.format(" ");

    assertThat(TopologyView.parse(line, ASKED).served()).isEqualTo(slots);
  }

  @Property(tries = 500)
  void damagedTextIsReadOrRefusedAsSuch(@ForAll long seed) {
    var random = new Random(seed);
    int from = random.nextInt(NODES.length());
    String damaged =
        new StringBuilder(NODES)
            .replace(from, from + random.nextInt(12), "" + " \n:@[-9x".charAt(random.nextInt(8)))
            .toString();

    try {
      assertThat(TopologyView.parse(damaged, ASKED).myself().flags())
          .contains(NodeView.Flag.MYSELF);
    } catch (IllegalArgumentException refusal) {
      assertThat(refusal.getMessage()).isNotBlank();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "a h:1@2 myself",
        "a h:1 myself,master - 0 0 1 connected",
        "a h:1@2 master - 0 0 1 connected",
        "a h:1@2 myself,master - 0 0 1 connected 16384"
      })
  void anotherFormIsRefused(String text) {
    assertThatIllegalArgumentException().isThrownBy(() -> TopologyView.parse(text, ASKED));
  }
}
