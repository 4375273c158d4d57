package io.baton.controller.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.controller.model.Job;
import io.baton.controller.model.Pace;
import io.baton.controller.model.Plan;
import io.baton.controller.model.Request;
import io.baton.node.sim.SimNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Settings and users that are changed on all nodes. */
class SettingsTest extends OnStage {
  private static final String PASSWORD = "open-sesame";
  private static final Request SHOP =
      new Request.SetUser(
          "shop", List.of("on", ">" + PASSWORD, "~*", "+@all", "(%R~price:*", "+get)"));

  private final List<String> log = new ArrayList<>();

  @BeforeEach
  void readLog() {
    stage.controller.readLog(log::add);
  }

  @AfterEach
  void noSecretIsKept() {
    assertThat(stage.controller.storedText() + log)
        .doesNotContain(PASSWORD)
        .doesNotContainPattern("#\\p{XDigit}{64}");
  }

  @Test
  void aChangeReachesEveryNodeAndThoseThatJoinLater() {
    List<String> nodes = new ArrayList<>(stage.create(2, 1));
    stage.succeed(new Request.SetConfig(Map.of("MaxMemory", "1gb", "primaryauth", PASSWORD)));
    stage.succeed(SHOP);
    stage.succeed(new Request.SetUser("gone", List.of("on")));
    stage.succeed(new Request.DeleteUsers(List.of("gone")));
    nodes.add(stage.newNode("user gone on nopass"));
    stage.succeed(new Request.AddShard(nodes.getLast(), null, null));
    nodes.add(stage.newNode());
    stage.succeed(new Request.AddReplica(nodes.getLast(), null));

    String users = stage.node(nodes.getFirst()).call("ACL LIST");
    assertThat(users).contains("user shop on", "price:").doesNotContain("gone");
    for (String node : nodes) {
      assertThat(stage.node(node).call("ACL LIST")).isEqualTo(users);
      assertThat(stage.node(node).call("CONFIG GET maxmemory primaryauth"))
          .contains("1073741824", PASSWORD);
    }
  }

  @Test
  void aNodeThatJoinsGetsTheUsersThatWereMadeByHand() {
    String first = stage.create(1, 0).getFirst();
    stage.node(first).run("ACL SETUSER shop on >" + PASSWORD);
    String replica = stage.newNode();
    stage.succeed(new Request.AddReplica(replica, null));

    assertThat(stage.node(replica).call("ACL USERS")).contains("shop");
  }

  @Test
  void aGroupsNewReplicaGetsThemWhenTheGroupIsAdoptedAgain() {
    SimNode primary = stage.sim.node("primary").start();

    stage.succeed(new Request.Adopt(primary.endpoint().toString()));
    stage.succeed(SHOP);
    SimNode replica =
        stage.sim.node("replica", "replicaof " + primary.endpoint().host() + " 6379").start();
    stage.sim.pollUntil("it is in step", () -> replica.isInStepWith(primary));
    stage.succeed(new Request.Adopt(primary.endpoint().toString()));

    assertThat(replica.call("ACL USERS")).contains("shop");
  }

  @Test
  void aBadValueChangesNothingAndItsErrorShowsNoPassword() {
    List<String> nodes = stage.create(1, 1);
    assertThat(failure(new Request.SetConfig(Map.of("maxmemory", "lots"))))
        .contains("maxmemory", "nothing was changed");
    assertThat(failure(new Request.SetUser("shop", List.of("on", PASSWORD)))).contains("number 2");
    assertThat(failure(new Request.SetUser("shop", List.of("<" + PASSWORD))))
        .contains("does not exist");

    assertThat(stage.node(nodes.getLast()).call("ACL USERS")).doesNotContain("shop");
    assertThat(stage.controller.state().sharedNames().isEmpty()).isTrue();
    assertThatThrownBy(() -> new Request.SetConfig(Map.of("port", "1")))
        .hasMessageContaining("differs from node to node");
  }

  @Test
  void aNewLeaderFinishesAChangeWithoutKnowingItsValues() {
    List<String> nodes = stage.create(1, 1);
    SimNode replica = stage.node(nodes.getLast());
    Plan plan = stage.plan(SHOP);
    replica.pause();
    long job = stage.controller.ask(coordinator -> coordinator.start(plan.id(), Pace.DEFAULT)).id();
    stage.sim.runUntil(
        "the first node has it", () -> !stage.controller.state().sharedNames().isEmpty());
    stage.controller.crash();
    replica.crash();
    replica.start();
    stage.controller.start();

    assertThat(stage.awaitEnd(job).state()).isEqualTo(Job.Phase.SUCCEEDED);
    assertThat(replica.call("ACL USERS")).contains("shop");
  }

  @Test
  void aNodeThatIsDownIsLeftOutWithAWarning() {
    List<String> nodes = stage.create(1, 1);
    stage.node(nodes.getLast()).crash();

    assertThat(stage.succeed(SHOP).plan().warnings())
        .anyMatch(warning -> warning.contains(nodes.getLast()) && warning.contains("left out"));
  }

  @Test
  void aReplicaThatWouldTurnClientsAwayDoesNotTakeOver() {
    List<String> nodes = stage.create(3, 1);
    String primary = nodes.getFirst();
    stage.node(primary).run("ACL SETUSER shop on >" + PASSWORD);
    assertRefused(new Request.Switchover(primary), "the user shop", "acl sync " + primary);
    stage.node(nodes.get(3)).run("ACL SETUSER shop on >another");
    assertRefused(new Request.Drain(primary), "the user shop");

    stage.succeed(new Request.SyncUsers(primary));
    // One password in common is enough, as while it is being changed.
    stage.node(primary).run("ACL SETUSER shop >another");
    stage.succeed(new Request.Switchover(primary));
  }

  private String failure(Request request) {
    Job job = stage.awaitEnd(stage.start(request, Pace.DEFAULT));
    assertThat(job.state()).isEqualTo(Job.Phase.FAILED);
    return job.message();
  }
}
