package io.baton.controller.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.controller.model.Job;
import io.baton.controller.model.Request;
import io.baton.protocol.KeySlot;
import io.baton.remote.topology.NodeRef;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Test;

/** A cluster that is stated, and reached by whatever jobs it takes. */
class ApplyTest extends OnStage {
  @Test
  void aClusterGrowsIsReplacedChangesItsShapeAndShrinksUnnoticed() {
    List<String> nodes = Stream.generate(stage::newNode).limit(9).toList();
    apply(3, 1, nodes.subList(0, 6));
    stage.startLoad(nodes.get(1));

    apply(4, 1, nodes.subList(0, 8));
    apply(4, 1, nodes.subList(1, 9));
    apply(3, 2, nodes);
    apply(4, 0, nodes.subList(1, 5));
    stage.finishLoad();
  }

  @Test
  void aClusterThatRunsIsAdoptedAndAJobThatWasCutShortIsMadeUpFor() {
    List<String> nodes = List.of(stage.newNode(), stage.newNode());
    stage.node(nodes.getLast()).run("CLUSTER ADDSLOTSRANGE 0 16383");
    stage.succeed(new Request.Apply(2, 0, nodes));
    stage.fill("key", 200, 1000);
    long job = stage.start(new Request.Apply(2, 0, nodes), SLOWLY);
    stage.sim.runFor(500);
    stage.controller.ask(coordinator -> coordinator.cancel(job));
    assertThat(stage.awaitEnd(job).state()).isEqualTo(Job.Phase.CANCELLED);

    apply(2, 0, nodes);
  }

  @Test
  void aCreationThatWasCancelledCountsNoMoreOnceAClusterIsAdopted() {
    List<String> abandoned = List.of(stage.newNode(), stage.newNode());
    long job = stage.start(new Request.Apply(2, 0, abandoned), SLOWLY);
    stage.controller.ask(coordinator -> coordinator.cancel(job));
    assertThat(stage.awaitEnd(job).state()).isEqualTo(Job.Phase.CANCELLED);

    List<String> nodes = List.of(stage.newNode(), stage.newNode());
    stage.node(nodes.getLast()).run("CLUSTER ADDSLOTSRANGE 0 16383");
    stage.succeed(new Request.Adopt(nodes.getLast()));
    apply(2, 0, nodes);
  }

  @Test
  void aFileWithAFaultAdoptsNothingAndRenamesNothing() {
    String named = stage.newNamedNode("a");
    String address = stage.node(named).endpoint().toString();
    stage.node(named).run("CLUSTER ADDSLOTSRANGE 0 16383");
    var twice = new Request.Apply(2, 0, List.of(address, named));
    assertRefused(twice, "are the same node");
    stage.succeed(new Request.Adopt(address));
    assertRefused(twice, "are the same node");
  }

  @Test
  void whatCannotBeReachedOrWouldDropDataIsRefusedBeforeAnyJob() {
    List<String> nodes = stage.create(3, 0);
    String fresh = stage.newNode();
    String used = stage.newNode();
    stage.node(used).run("CLUSTER ADDSLOTS 1");
    assertRefused(new Request.Apply(2, 0, List.of(fresh, used)), used, "is not empty");
    assertRefused(new Request.Apply(2, 0, List.of(fresh, fresh)), "are the same node");
    stage.node(used).crash();
    assertRefused(new Request.Apply(2, 0, List.of(fresh, used)), used, "does not answer");
    stage.node(nodes.getLast()).crash();
    assertRefused(
        new Request.Apply(2, 0, nodes.subList(0, 2)), nodes.getLast(), "data would be lost");
  }

  @Test
  void namesStayNamesAndFindTheClusterAfterEveryAddressHasChanged() {
    List<String> nodes =
        IntStream.range(0, 6)
            .mapToObj(i -> stage.newNamedNode("db-" + i, "appendonly yes", "appendfsync always"))
            .toList();
    apply(2, 1, nodes.subList(0, 4));
    stage.call("SET key kept");
    assertThat(known()).containsExactlyInAnyOrderElementsOf(nodes.subList(0, 4));

    stage.controller.crash();
    for (String name : nodes) {
      stage.node(name).crash();
      stage.node(name).changeAddress();
    }
    nodes.forEach(name -> stage.node(name).start());
    stage.controller.start();
    stage.sim.runFor(10_000);

    assertThat(stage.plan(new Request.Apply(3, 1, nodes)).steps())
        .allSatisfy(step -> assertThat(step.describe()).doesNotContain("10.0."));
    apply(3, 1, nodes);
    assertThat(known()).containsExactlyInAnyOrderElementsOf(nodes);
    assertThat(stage.call("GET key")).isEqualTo("kept");
  }

  @Test
  void aClusterThatWasMadeByAddressTakesTheNamesOfTheFile() {
    List<String> nodes = List.of(stage.newNamedNode("a"), stage.newNamedNode("b"));
    List<String> addresses =
        nodes.stream().map(name -> stage.node(name).endpoint().toString()).toList();
    apply(1, 1, addresses);
    apply(1, 1, nodes);
    assertThat(known()).containsExactlyInAnyOrderElementsOf(nodes);
    apply(1, 1, addresses);
    assertThat(known()).containsExactlyInAnyOrderElementsOf(addresses);
  }

  @Test
  void anEmptyNodeThatHasTakenAMembersNameReplacesIt() {
    List<String> nodes =
        IntStream.range(0, 6).mapToObj(i -> stage.newNamedNode("db-" + i)).toList();
    apply(3, 1, nodes);
    stage.fill("key", 30, 1);
    stage.sim.runFor(500);
    stage.node(nodes.getFirst()).crash();
    stage.newNamedNode("db-0");
    stage.sim.runFor(50);
    assertRefused(new Request.Apply(3, 1, nodes), "db-0", "data would be lost");

    stage.sim.runFor(10_000);
    apply(3, 1, nodes);
    IntStream.range(0, 30).forEach(i -> assertThat(stage.call("GET", "key" + i)).isEqualTo("v"));
  }

  private List<String> known() {
    return stage.controller.state().nodes().stream().map(NodeRef::toString).toList();
  }

  private void apply(int shards, int replicas, List<String> nodes) {
    stage.apply(new Request.Apply(shards, replicas, nodes));
    stage.assertCalm(nodes);
    assertThat(nodes.stream().filter(stage::isPrimary))
        .hasSize(shards)
        .allSatisfy(
            primary -> {
              assertThat(stage.slots(primary).size())
                  .isCloseTo(KeySlot.COUNT / shards, Offset.offset(shards));
              assertThat(stage.node(primary).info("connected_slaves")).isEqualTo("" + replicas);
            });
  }
}
