package io.baton.controller.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.controller.model.Job;
import io.baton.controller.model.Json;
import io.baton.controller.model.Pace;
import io.baton.controller.model.Plan;
import io.baton.controller.model.Request;
import io.baton.controller.model.State;
import io.baton.node.sim.SimNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** One controller, and standalone groups that have names. */
class ManyGroupsTest extends OnStage {
  private final Map<String, List<SimNode>> groups = new LinkedHashMap<>();

  @Test
  void tenGoThroughSwitchoversAndFaultsAtOnce() {
    changeAtOnce(10);
  }

  @Test
  @Tag("long")
  void soDoAHundred() {
    changeAtOnce(100);
  }

  private void changeAtOnce(int count) {
    IntStream.range(0, count).forEach(i -> startPair("g" + i));
    groups.keySet().forEach(name -> start(name, adoptionOf(name)));
    awaitCalm();
    RandomGenerator random = stage.sim.random();

    for (int round = 1; round <= 2; round++) {
      Map<String, SimNode> before = new HashMap<>();
      List<SimNode> down = new ArrayList<>();
      List<String> changed = new ArrayList<>();
      groups.keySet().forEach(name -> before.put(name, leaders(name).getFirst()));
      before.values().forEach(primary -> primary.run("INCR counter"));
      stage.sim.runFor(10);
      for (String name : groups.keySet()) {
        SimNode primary = before.get(name);
        int fate = random.nextInt(4);
        switch (fate) {
          case 0 -> start(name, new Request.Switchover(primary.endpoint().toString()));
          case 1 -> primary.crash();
          case 2 -> primary.losePower();
          default -> {}
        }
        if (!primary.isUp()) {
          down.add(primary);
        }
        if (fate < 3) {
          changed.add(name);
        }
      }
      stage.sim.runFor(random.nextInt(6000));
      stage.controller.crash();
      stage.controller.start();
      stage.sim.runFor(15_000);

      for (String name : groups.keySet()) {
        assertThat(leaders(name)).as(name).hasSize(1);
        assertThat(leaders(name).contains(before.get(name)))
            .as(name)
            .isEqualTo(!changed.contains(name));
        assertThat(leaders(name).getFirst().call("GET counter")).as(name).isEqualTo("" + round);
      }
      down.forEach(SimNode::start);
      awaitCalm();
    }
  }

  @Test
  void theNameMayBeLeftOutOnlyWhileThereIsOne() {
    adopt("cache");
    assertThat(start("", new Request.Switchover(addressIn("cache"))).id()).isEqualTo(2);

    adopt("jobs");
    assertThatThrownBy(() -> plan("", new Request.Switchover(addressIn("cache"))))
        .hasMessageContaining("name one with --group");
    assertThatThrownBy(() -> plan("other", new Request.Switchover(addressIn("cache"))))
        .hasMessageContaining("there is no group other");
    assertThatThrownBy(() -> plan("a b", adoptionOf("cache")))
        .hasMessageContaining("a group's name is");
  }

  @Test
  void aGroupThatIsDownIsNotReplacedUnasked() {
    adopt("cache");
    groups.get("cache").forEach(SimNode::crash);
    startPair("other");

    assertThatThrownBy(() -> plan("", adoptionOf("other")))
        .hasMessageContaining("not the nodes of cache");
  }

  @Test
  void releasingAnUnknownNameLogsNothing() {
    List<String> lines = new ArrayList<>();
    stage.controller.readLog(lines::add);

    stage.controller.askAll(all -> all.release("typo"));

    assertThat(lines).isEmpty();
  }

  @Test
  void noNodeGetsTwoElectors() {
    startPair("cache");
    Plan late = plan("twin", adoptionOf("cache"));
    start("cache", adoptionOf("cache"));

    assertThatThrownBy(
            () -> stage.controller.askAll(all -> all.start("twin", late.id(), Pace.DEFAULT)))
        .hasMessageContaining("managed already, as cache");
    awaitCalm();
    assertThatThrownBy(() -> plan("twin", adoptionOf("cache")))
        .hasMessageContaining("managed already");
  }

  @Test
  void aReleasedGroupServesOnAndIsNotFailedOver() {
    adopt("cache");
    stage.controller.askAll(all -> all.release("cache"));
    stage.sim.runFor(20_000);
    assertThat(stage.controller.state().groups()).isEmpty();
    assertThat(groups.get("cache").getFirst().call("INCR counter")).isEqualTo("1");

    groups.get("cache").getFirst().crash();
    stage.sim.runFor(20_000);
    assertThat(leaders("cache")).isEmpty();
  }

  @Test
  void onlyAStateWithNamesIsStoredInTheNewerVersion() throws IOException {
    startPair("first");
    stage.succeed(adoptionOf("first"));
    State before = stage.controller.state();
    assertThat(Json.readStored(Json.writeStored(before), State.class)).isEqualTo(before);
    assertThat(Json.writeStored(before))
        .asString()
        .startsWith("{\"version\":1,")
        .doesNotContain("groups");

    adopt("cache");
    byte[] stored = Json.writeStored(stage.controller.state());
    assertThat(stored).asString().startsWith("{\"version\":2,");
    assertThat(Json.readStored(stored, State.class)).isEqualTo(stage.controller.state());
    assertThat(stage.controller.state().standaloneGroups()).containsOnlyKeys("cache", "mymaster");
  }

  private void startPair(String name) {
    String[] settings = {"repl-diskless-sync-delay 0", "save ''"};
    SimNode primary = stage.sim.node(name + "a", settings).start();
    SimNode replica =
        stage
            .sim
            .node(name + "b", settings)
            .configure("replicaof " + primary.endpoint().host() + " 6379")
            .start();
    groups.put(name, List.of(primary, replica));
    stage.sim.pollUntil("the pair is in step", () -> replica.isInStepWith(primary));
  }

  private void adopt(String name) {
    startPair(name);
    start(name, adoptionOf(name));
    awaitCalm();
  }

  private Request adoptionOf(String name) {
    return new Request.Adopt(addressIn(name));
  }

  private String addressIn(String name) {
    return groups.get(name).getFirst().endpoint().toString();
  }

  private Plan plan(String name, Request request) {
    return stage.controller.askAll(all -> all.plan(name, request));
  }

  private Job start(String name, Request request) {
    Plan plan = plan(name, request);
    return stage.controller.askAll(all -> all.start(name, plan.id(), Pace.DEFAULT));
  }

  private void awaitCalm() {
    stage.sim.runFor(5000);
    assertThat(stage.controller.state().groups().values())
        .allMatch(state -> state.openJobs().isEmpty());
  }

  private List<SimNode> leaders(String name) {
    return groups.get(name).stream()
        .filter(node -> node.isUp() && node.info("role").equals("master"))
        .toList();
  }
}
