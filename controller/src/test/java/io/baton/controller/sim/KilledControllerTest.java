package io.baton.controller.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.controller.model.Job;
import io.baton.controller.model.Pace;
import io.baton.controller.model.Request;
import io.baton.controller.survey.NodeClient;
import io.baton.protocol.SlotSet;
import io.baton.runtime.FaultPoint;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.IntToLongFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Kills the controller at each entry of its log and each order that it gives, in turn. */
class KilledControllerTest {
  private static final Pattern ORDER =
      Pattern.compile(
          "CLUSTER (SLOT(EXPORT|REPL|REPLWAIT|ABORT)|ADDSLOTSRANGE|SET-CONFIG-EPOCH|MEET|REPLICATE"
              + "|FAILOVER|FORGET|RESET)");

  /** Long enough for the nodes to give up a move that has no driver. */
  private static final long LONG_OUTAGE_MILLIS = 21L * Stage.NODE_TIMEOUT_MILLIS;

  /** A job that has just been accepted, and the check of its end. */
  private record Trial(long job, Consumer<Job> check) {}

  enum Script {
    CREATE,
    ADD_SHARD,
    REMOVE_SHARD,
    CANCELLED_MOVE,
    DRAIN
  }

  @ParameterizedTest
  @EnumSource
  void theJobEndsAsItWouldHave(Script script) {
    killAtEveryStep(script, 1, step -> step % 8 == 5 ? LONG_OUTAGE_MILLIS : step % 3 * 20L);
  }

  @ParameterizedTest
  @EnumSource
  @Tag("long")
  void soItDoesAfterAnyOutageAndOnOtherSeeds(Script script) {
    for (long seed = 2; seed < 12; seed++) {
      long outageMillis = LONG_OUTAGE_MILLIS >> (2 * (seed % 6));
      killAtEveryStep(script, seed, _ -> outageMillis);
    }
  }

  private static void killAtEveryStep(Script script, long seed, IntToLongFunction outageMillis) {
    int step = 0;
    while (run(script, seed, step, outageMillis.applyAsLong(step))) {
      step++;
    }
    assertThat(step).as("steps of the job").isGreaterThan(3);
  }

  /** Says whether the job had that many steps. */
  private static boolean run(Script script, long seed, int fatalStep, long outageMillis) {
    try (var stage = new Stage(seed)) {
      try {
        Trial trial = begin(script, stage);
        var steps = new AtomicInteger();
        Runnable kill =
            () -> {
              stage.controller.crash();
              stage.sim.afterMicros(1000 * outageMillis, stage.controller::start);
            };
        stage.controller.watch(
            point -> {
              if (isStep(point) && steps.getAndIncrement() == fatalStep) {
                // Either before the order leaves, or while it is under way.
                if (stage.sim.random().nextBoolean()) {
                  kill.run();
                } else {
                  stage.sim.afterMicros(0, kill);
                }
              }
            });
        trial.check.accept(stage.awaitEnd(trial.job));
        return steps.get() > fatalStep;
      } catch (AssertionError | RuntimeException e) {
        System.out.println(String.join("\n", stage.sim.trace()));
        throw new AssertionError("seed " + seed + ", killed at step " + fatalStep, e);
      }
    }
  }

  private static boolean isStep(FaultPoint point) {
    return point instanceof SimController.JournalPoint
        || (point instanceof NodeClient.Sending(String command)
            && ORDER.matcher(command).matches());
  }

  private static Trial begin(Script script, Stage stage) {
    return switch (script) {
      case CREATE -> create(stage);
      case ADD_SHARD -> addShard(stage, loadedCluster(stage, 2));
      case REMOVE_SHARD -> removeShard(stage, loadedCluster(stage, 3));
      case CANCELLED_MOVE -> cancelledMove(stage, loadedCluster(stage, 2));
      case DRAIN -> drain(stage, loadedCluster(stage, 3));
    };
  }

  private static List<String> loadedCluster(Stage stage, int shards) {
    List<String> nodes = new ArrayList<>(stage.create(shards, 1));
    stage.fill("key", 30, 100);
    stage.startLoad(nodes.getFirst());
    return nodes;
  }

  private static Trial create(Stage stage) {
    List<String> nodes = Stream.generate(stage::newNode).limit(4).toList();
    return new Trial(
        stage.start(new Request.Create(nodes, 1), Pace.DEFAULT),
        job -> {
          assertSucceeded(job);
          stage.assertCalm(nodes);
          assertThat(nodes.stream().map(stage::isPrimary))
              .containsExactly(true, true, false, false);
        });
  }

  private static Trial addShard(Stage stage, List<String> nodes) {
    String primary = stage.newNode();
    String replica = stage.newNode();
    nodes.addAll(List.of(primary, replica));
    return new Trial(
        stage.start(new Request.AddShard(primary, List.of(replica), null), Pace.DEFAULT),
        job -> {
          assertSucceeded(job);
          assertIntact(stage, nodes);
          assertThat(stage.slots(primary).size()).isBetween(5461, 5462);
        });
  }

  private static Trial removeShard(Stage stage, List<String> nodes) {
    List<String> leaving = List.of(nodes.remove(4), nodes.remove(1));
    return new Trial(
        stage.start(new Request.RemoveShard(leaving.getFirst(), null, false), Pace.DEFAULT),
        job -> {
          assertSucceeded(job);
          assertIntact(stage, nodes);
          assertThat(leaving).allMatch(node -> stage.knownNodes(node) == 1);
        });
  }

  private static Trial cancelledMove(Stage stage, List<String> nodes) {
    stage.fill("{b}", 20, 50_000);
    long id = stage.start(new Request.Move(SlotSet.range(0, 4000), nodes.get(1)), OnStage.SLOWLY);
    stage.sim.runFor(300);
    stage.controller.ask(coordinator -> coordinator.cancel(id));
    return new Trial(
        id,
        job -> {
          assertThat(job.state()).isEqualTo(Job.Phase.CANCELLED);
          assertIntact(stage, nodes);
          assertThat(stage.slots(nodes.getFirst())).isEqualTo(SlotSet.range(0, 8191));
        });
  }

  private static Trial drain(Stage stage, List<String> nodes) {
    return new Trial(
        stage.start(new Request.Drain(nodes.getFirst()), Pace.DEFAULT),
        job -> {
          assertSucceeded(job);
          assertIntact(stage, nodes);
          assertThat(stage.isPrimary(nodes.getFirst())).isFalse();
        });
  }

  private static void assertSucceeded(Job job) {
    assertThat(job.state()).as(job.message()).isEqualTo(Job.Phase.SUCCEEDED);
  }

  private static void assertIntact(Stage stage, List<String> nodes) {
    stage.finishLoad();
    stage.assertCalm(nodes);
    IntStream.range(0, 30)
        .forEach(i -> assertThat(stage.call("STRLEN", "key" + i)).isEqualTo("100"));
  }
}
