package io.baton.controller.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.controller.model.Request;
import io.baton.node.sim.SimNode;
import io.baton.remote.topology.NodeRef;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A standalone group that is stated. Its nodes start as in the Helm chart: none of them leads. */
class ApplyGroupTest extends OnStage {
  private final List<String> nodes = IntStream.range(0, 3).mapToObj(this::start).toList();

  @Test
  void aGroupIsFoundedGrowsAndLetsItsPrimaryGo() {
    apply(nodes.subList(0, 2));
    stage.call("SET key kept");
    stage.succeed(new Request.Switchover(nodes.get(1)));
    stage.sim.runFor(2000);
    apply(nodes);
    assertThat(stage.node(nodes.get(1)).info("connected_slaves")).isEqualTo("2");

    List<String> rest = List.of(nodes.getFirst(), nodes.getLast());
    apply(rest);
    assertThat(primary(rest).call("GET key")).isEqualTo("kept");
  }

  @Test
  void aPrimaryThatComesBackWithoutItsDiskIsReplacedAndTakenBack() {
    List<String> pair = nodes.subList(0, 2);
    apply(pair);
    stage.call("SET key kept");
    stage.sim.runFor(1000);
    stage.node(pair.getFirst()).crash();
    SimNode empty = stage.node(start(0));
    stage.sim.runFor(20_000);

    assertThat(primary(pair)).isEqualTo(stage.node(pair.getLast()));
    assertThat(empty.call("GET key")).isEqualTo("kept");
    assertThat(stage.plan(new Request.Apply(1, 1, pair)).steps()).isEmpty();
  }

  @Test
  void aGroupFailsOverWhileANewNodeIsCopying() {
    List<String> pair = nodes.subList(0, 2);
    apply(pair);
    stage.call("SET key kept");
    stage.sim.runFor(1000);
    String newcomer = stage.newNode("cluster-enabled no");
    stage.node(newcomer).partitionFrom(primary(pair));
    long copy =
        stage.start(
            new Request.Apply(1, 2, List.of(pair.getFirst(), pair.getLast(), newcomer)), SLOWLY);
    stage.sim.runFor(1000);
    primary(pair).crash();
    stage.sim.runFor(15_000);

    assertThat(stage.job(copy).isOpen()).isTrue();
    assertThat(stage.node(pair.getLast()).call("APPEND key s")).isEqualTo("5");
  }

  @Test
  void whatWouldDropDataIsRefused() {
    String one = stage.newNode("cluster-enabled no");
    String other = stage.newNode("cluster-enabled no");
    stage.node(other).run("SET key kept");
    String third = stage.newNode("cluster-enabled no");
    stage.node(third).run("SET key too");
    assertRefused(new Request.Apply(1, 2, List.of(one, other, third)), third, "is not empty");
    assertRefused(new Request.Apply(2, 0, List.of(one, other)), "make one shard");
    assertRefused(new Request.Apply(1, 1, List.of(one, stage.newNode())), "cluster-enabled yes");

    apply(List.of(one, other));
    assertThat(stage.node(one).call("GET key")).isEqualTo("kept");
  }

  private String start(int ordinal) {
    return stage.newNamedNode(
        "db-" + ordinal,
        "cluster-enabled no",
        "replica-announce-ip db-" + ordinal,
        "replicaof db-" + (ordinal == 0 ? 1 : 0) + " 6379");
  }

  private SimNode primary(List<String> members) {
    List<SimNode> primaries =
        members.stream()
            .map(stage::node)
            .filter(node -> node.info("role").equals("master"))
            .toList();
    assertThat(primaries).hasSize(1);
    return primaries.getFirst();
  }

  private void apply(List<String> members) {
    stage.apply(new Request.Apply(1, members.size() - 1, members));
    assertThat(stage.controller.state().nodes())
        .map(NodeRef::toString)
        .containsExactlyInAnyOrderElementsOf(members);
    SimNode primary = primary(members);
    assertThat(members.stream().map(stage::node))
        .allMatch(node -> node.equals(primary) || node.isInStepWith(primary));
  }
}
