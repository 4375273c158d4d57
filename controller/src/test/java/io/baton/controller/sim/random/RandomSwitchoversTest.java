package io.baton.controller.sim.random;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.controller.model.Pace;
import io.baton.controller.model.Request;
import io.baton.controller.sim.SimController;
import io.baton.node.sim.SimNode;
import io.baton.node.sim.Simulation;
import io.baton.simulator.Answer;
import io.baton.simulator.ClientMachine;
import io.baton.simulator.SimClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * A managed standalone group under load, with switchovers and SIGTERMs at random. Without faults no
 * increment may be lost or refused. With them, the group must end with one primary that all follow.
 */
class RandomSwitchoversTest {
  private static final int STEPS = 12;

  @Test
  void plannedChangesLoseNothingAndFaultsHeal() {
    LongStream.rangeClosed(1, 60).parallel().forEach(RandomSwitchoversTest::play);
  }

  @Test
  @Tag("long")
  void soItIsForThousandsOfSeeds() {
    LongStream.rangeClosed(61, 3000).parallel().forEach(RandomSwitchoversTest::play);
  }

  private static void play(long seed) {
    try (var sim = new Simulation(seed, Set.of())) {
      try {
        new Run(sim, seed % 2 == 0).play();
      } catch (AssertionError | RuntimeException e) {
        sim.trace().forEach(System.out::println);
        throw new AssertionError("seed " + seed + " failed", e);
      }
    }
  }

  private static final class Run {
    private final Simulation sim;
    private final Dice dice;
    private final boolean faulty;
    private final ClientMachine app;
    private final List<SimNode> nodes = new ArrayList<>();
    private final List<String> errors = new ArrayList<>();
    private long acknowledged;
    private boolean loaded = true;
    private boolean busy;

    Run(Simulation sim, boolean faulty) {
      this.sim = sim;
      this.dice = new Dice(sim.random());
      this.faulty = faulty;
      this.app = sim.clientMachine("app");
    }

    void play() {
      form();
      if (!faulty) {
        busy = true;
        increment(connect(nodes.getFirst()));
      }
      for (int step = 0; step < STEPS; step++) {
        if (faulty) {
          breakSomething();
        }
        changeSomething();
      }
      loaded = false;
      sim.runUntil("the client has its reply", () -> !busy);
      sim.runFor(faulty ? 12_000 : 0);
      SimNode primary = awaitCalm();

      assertThat(errors).isEmpty();
      assertThat(primary.run("INCRBY counter 0").asLong()).isEqualTo(acknowledged);
    }

    private void form() {
      List<String> persistence = RandomRun.persistence(dice, "save 3600 1");
      for (int i = dice.between(2, 3); i > 0; i--) {
        SimNode node =
            sim.node(
                "n" + nodes.size(),
                "repl-diskless-sync-delay 0",
                "repl-timeout 3",
                "repl-ping-replica-period 1");
        persistence.forEach(node::configure);
        if (!nodes.isEmpty()) {
          node.configure("replicaof " + nodes.getFirst().endpoint().host() + " 6379");
        }
        node.readLog(line -> restartAfterExit(node, line));
        nodes.add(node.start());
      }
      awaitCalm();
      SimController controller = new SimController(sim, "controller");
      var adopt = new Request.Adopt(nodes.getFirst().endpoint().toString());
      String plan = controller.ask(coordinator -> coordinator.plan(adopt)).id();
      controller.ask(coordinator -> coordinator.start(plan, Pace.DEFAULT));
      sim.runUntil("the group is adopted", () -> controller.state().openJobs().isEmpty());
    }

    private void restartAfterExit(SimNode node, String line) {
      if (line.equals(SimNode.EXIT)) {
        sim.afterMicros(dice.between(1, 200_000), node::launch);
      }
    }

    private void changeSomething() {
      SimNode node = faulty ? dice.pick(nodes) : awaitCalm();
      if (node.isServing() && dice.percent(20)) {
        node.terminate();
      } else if (node.isServing()) {
        node.call("FAILOVER TIMEOUT 2000");
      }
      sim.runFor(dice.between(1, faulty ? 1500 : 100));
    }

    private void breakSomething() {
      SimNode victim = dice.pick(nodes);
      SimNode peer = dice.pickOther(nodes, victim);
      long micros = 1000L * (dice.percent(25) ? dice.between(2000, 9000) : dice.between(1, 100));
      int kind = dice.between(0, 4);
      sim.afterMicros(
          dice.between(0, 5000),
          () -> {
            if (victim.isServing()) {
              sim.afterMicros(micros, strike(kind, victim, peer));
            }
          });
    }

    /** Returns what ends the fault. */
    private Runnable strike(int kind, SimNode victim, SimNode peer) {
      switch (kind) {
        case 0 -> victim.crash();
        case 1 -> victim.losePower();
        case 2 -> victim.pause();
        case 3 -> victim.partitionFrom(peer);
        default -> victim.cutFrom(peer);
      }
      return kind <= 1 ? victim::launch : kind == 2 ? victim::resume : sim::heal;
    }

    private SimNode awaitCalm() {
      sim.pollUntil("one node leads and the others follow it", () -> calmLeader().isPresent());
      return calmLeader().orElseThrow();
    }

    private Optional<SimNode> calmLeader() {
      if (!nodes.stream().allMatch(SimNode::isServing)) {
        return Optional.empty();
      }
      return nodes.stream()
          .filter(
              node ->
                  node.info("role").equals("master")
                      && node.info("master_failover_state").equals("no-failover"))
          .filter(
              leader ->
                  nodes.stream().allMatch(node -> node.equals(leader) || node.isInStepWith(leader)))
          .findAny();
    }

    private SimClient connect(SimNode node) {
      SimClient client = app.connect(node);
      client.queue("CLIENT CAPA redirect");
      return client;
    }

    private void increment(SimClient client) {
      Answer answer = client.send("INCR counter");
      answer.whenDone(() -> answered(client, answer.text()));
    }

    private void answered(SimClient client, String reply) {
      Optional<SimNode> named =
          nodes.stream().filter(node -> reply.equals("-REDIRECT " + node.endpoint())).findAny();
      if (named.isPresent()) {
        increment(connect(named.get()));
      } else if (!reply.equals("" + ++acknowledged)) {
        errors.add("increment " + acknowledged + " got " + reply);
        busy = false;
      } else if (loaded) {
        sim.afterMicros(dice.between(1, 10_000), () -> increment(client));
      } else {
        busy = false;
      }
    }
  }
}
