package io.baton.controller.sim.random;

import io.baton.cluster.model.SafetyRule;
import io.baton.node.sim.Simulation;
import io.baton.simulator.WaitedInVain;
import io.baton.simulator.Wiring;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** One seed's run: a cluster or group under load, moves and faults, and then its inspection. */
record RandomRun(long seed, Verdict verdict, List<String> trace) {
  static final int NODE_TIMEOUT_MILLIS = 500;

  /**
   * Lets what the faults held up arrive, such as the order to start a job that has failed since.
   */
  static final int IN_FLIGHT_MILLIS = 100;

  /** Two clocks may then differ by 8%, and a group's lease allows for 10%. */
  private static final int MAX_DRIFT_PPM = 40_000;

  /** What happens in a run. */
  enum Plot {
    RESTARTS(RestartRun::play),
    /** The same with appendfsync always, where no crash excuses a loss. */
    DURABLE_RESTARTS(RestartRun::playDurably),
    FAILOVERS(FailoverRun::play),
    PLAIN_PAIR((sim, verdict) -> new GroupRun(sim, verdict, GroupRun.Kind.PLAIN).play()),
    SWITCHED_GROUP((sim, verdict) -> new GroupRun(sim, verdict, GroupRun.Kind.SWITCHED).play()),
    ADOPTED_GROUP((sim, verdict) -> new GroupRun(sim, verdict, GroupRun.Kind.ADOPTED).play()),
    SYNC_CLUSTER((sim, verdict) -> new SyncRun(sim, verdict).playCluster()),
    SYNC_GROUP((sim, verdict) -> new SyncRun(sim, verdict).playGroup());

    @SuppressWarnings("ImmutableEnumChecker") // The methods keep no state.
    private final BiConsumer<Simulation, Verdict> script;

    Plot(BiConsumer<Simulation, Verdict> script) {
      this.script = script;
    }
  }

  static RandomRun of(Plot plot, long seed, Set<SafetyRule> waivedRules) {
    var verdict = new Verdict();
    try (var sim = new Simulation(seed, waivedRules)) {
      try {
        var dice = new Dice(sim.random());
        sim.setWiring(
            new Wiring(dice.between(20, 500), dice.between(50, 1000), 4096 << dice.between(0, 5)));
        plot.script.accept(sim, verdict);
      } catch (WaitedInVain e) {
        verdict.violated(Invariant.THE_CLUSTER_RECOVERS, e.getMessage());
      } catch (RuntimeException | AssertionError e) {
        var stack = new StringWriter();
        e.printStackTrace(new PrintWriter(stack));
        verdict.violated(Invariant.NODES_DO_NOT_FAIL, stack.toString());
      }
      return new RandomRun(seed, verdict, sim.trace());
    }
  }

  /** Settings for no files, for a data file with this save point, or for an append-only file. */
  static List<String> persistence(Dice dice, String savePoint) {
    if (dice.percent(50)) {
      return List.of("save ''");
    }
    String fsync = "appendfsync " + dice.pick(List.of("always", "everysec"));
    return dice.percent(50)
        ? List.of(savePoint)
        : List.of("save ''", "appendonly yes", fsync, rewriteSetting(dice));
  }

  static void letClocksDrift(Dice dice, SimShards shards) {
    int most = dice.pick(List.of(0, 500, MAX_DRIFT_PPM, MAX_DRIFT_PPM));
    Stream.concat(shards.nodes().stream(), shards.controller().stream())
        .forEach(
            machine ->
                machine.setClockDrift(dice.pick(List.of(-most, most, dice.between(-most, most)))));
  }

  /** A small size makes one rewrite follow another. */
  static String rewriteSetting(Dice dice) {
    return "auto-aof-rewrite-min-size " + dice.pick(List.of("1kb", "64kb", "64mb"));
  }

  static String[] settings() {
    return new String[] {
      "cluster-node-timeout " + NODE_TIMEOUT_MILLIS,
      "slot-migration-max-hold 20",
      "repl-diskless-sync-delay 0",
      "repl-ping-replica-period 1",
      "repl-timeout 2"
    };
  }
}
