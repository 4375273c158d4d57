package io.baton.controller.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.controller.model.Job;
import io.baton.controller.model.Request;
import io.baton.protocol.KeySlot;
import java.util.List;
import java.util.stream.Stream;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Test;

/** A cluster that is stated, and reached by whatever jobs it takes. */
class ApplyTest extends OnStage {
  private static final int MAX_JOBS = 20;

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

  private void apply(int shards, int replicas, List<String> nodes) {
    var wanted = new Request.Apply(shards, replicas, nodes);
    for (int jobs = 0; !stage.plan(wanted).steps().isEmpty(); jobs++) {
      assertThat(jobs).isLessThan(MAX_JOBS);
      stage.succeed(wanted);
    }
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
