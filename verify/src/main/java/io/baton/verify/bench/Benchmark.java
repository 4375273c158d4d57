package io.baton.verify.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Runs scenarios on each server in turn, round by round, and prints a Markdown table for each. */
@Command(
    name = "benchmark",
    description = "Measure Baton beside Valkey and Redis, which must be on the PATH.",
    sortOptions = false)
public final class Benchmark implements Callable<Integer> {
  private static final int MIN_KEYS = 1000;

  /** The scenarios, by the names that the command line takes. */
  enum Choice {
    MOVE(1_000_000, (keys, _) -> new MoveScenario(keys)),
    SCALE_OUT(1_000_000, (keys, _) -> new ScaleOutScenario(keys)),
    RESTART(1_000_000, (keys, _) -> new RestartScenario(keys)),
    PLAN(1_000_000_000, (keys, _) -> new PlanScenario(keys)),
    FAILOVER(100_000, (keys, _) -> new FailoverScenario(keys)),
    SWITCHOVER(100_000, (keys, _) -> new SwitchoverScenario(keys)),
    SYNC(1_000_000, (keys, _) -> new SyncScenario(keys)),
    THROUGHPUT(5_000_000, (keys, _) -> new ThroughputScenario(keys)),
    COMMANDS(5_000_000, (keys, _) -> new CommandsScenario(keys)),
    SCRIPTS(10_000, (jobs, _) -> new ScriptsScenario(jobs)),
    SOCKETS(1_000_000, (keys, _) -> new SocketsScenario(keys)),
    LATENCY(5_000_000, (keys, _) -> new LatencyScenario(keys)),
    FOOTPRINT(5_000_000, (keys, _) -> new FootprintScenario(keys)),
    SCALE(50_000_000, (keys, _) -> new ScaleScenario(keys)),
    SAVE(5_000_000, (keys, _) -> new SaveScenario(keys)),
    DOCTOR(10_000_000, (keys, _) -> new DoctorScenario(keys)),
    PROXY(1_000_000, (keys, _) -> new ProxyScenario(keys)),
    BIG_KEYS(5_000_000, BigKeysScenario::new),
    MEMORY(1_000_000, MemoryScenario::new),
    BUS(0, (_, _) -> new BusScenario());

    private final int usualKeys;

    @SuppressWarnings("ImmutableEnumChecker") // These functions have no state.
    private final BiFunction<Integer, Set<DataType>, Scenario> constructor;

    Choice(int usualKeys, BiFunction<Integer, Set<DataType>, Scenario> constructor) {
      this.usualKeys = usualKeys;
      this.constructor = constructor;
    }

    Scenario scenario(@Nullable Integer keys, Set<DataType> types) {
      return constructor.apply(keys == null ? usualKeys : keys, types);
    }

    /** Picocli takes this as the name. */
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  @Parameters(
      paramLabel = "SCENARIO",
      description = "Any of ${COMPLETION-CANDIDATES}, in any letter case (default: all but BUS).")
  List<Choice> choices = List.copyOf(EnumSet.complementOf(EnumSet.of(Choice.BUS)));

  @Option(names = "--rounds", paramLabel = "N", description = "Runs of each server (default: 5).")
  int rounds = 5;

  @Option(
      names = "--charts",
      paramLabel = "DIR",
      description = "Where to draw (default: target/charts).")
  Path charts = Path.of("target", "charts");

  @Option(
      names = {"--keys", "--elements"},
      paramLabel = "N",
      description = "Keys, or for big-keys and memory elements (default: the scenario's own).")
  @Nullable Integer keys;

  @Option(
      names = "--types",
      paramLabel = "TYPE",
      split = ",",
      description = "For big-keys and memory, any of ${COMPLETION-CANDIDATES} (default: all).")
  Set<DataType> types = EnumSet.allOf(DataType.class);

  @Option(
      names = "--only",
      paramLabel = "SERVER",
      split = ",",
      description = "Any of ${COMPLETION-CANDIDATES} (default: all).")
  Set<Contender> contenders = EnumSet.allOf(Contender.class);

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new Benchmark()).setCaseInsensitiveEnumValuesAllowed(true).execute(args));
  }

  @Override
  public Integer call() throws InterruptedException {
    if (rounds < 1 || (keys != null && keys < MIN_KEYS)) {
      System.err.println("benchmark: needs at least one round and " + MIN_KEYS + " keys");
      return CommandLine.ExitCode.USAGE;
    }
    try {
      describeSetup();
      for (Choice choice : choices) {
        measure(choice);
      }
      return CommandLine.ExitCode.OK;
    } catch (IOException e) {
      System.err.println("benchmark: " + e.getMessage());
      return CommandLine.ExitCode.SOFTWARE;
    }
  }

  private void describeSetup() throws IOException, InterruptedException {
    System.out.printf(
        "- Machine: %s, %d cores, %s %s%n",
        Proc.field(Path.of("/proc/cpuinfo"), "model name").orElse(System.getProperty("os.arch")),
        Runtime.getRuntime().availableProcessors(),
        System.getProperty("os.name"),
        System.getProperty("os.version"));
    for (Contender contender : contenders) {
      System.out.println("- " + contender.version());
    }
    List<String> directives =
        Contender.DIRECTIVES.stream().map(word -> word.isEmpty() ? "\"\"" : word).toList();
    System.out.printf(
        "- Settings: each server's defaults, in cluster mode, with `%s`%n",
        String.join(" ", directives));
    System.out.printf("- Rounds: %d. A cell gives the median, and the range after it%n", rounds);
  }

  private void measure(Choice choice) throws IOException, InterruptedException {
    Scenario scenario = choice.scenario(keys, EnumSet.copyOf(types));
    var results = new Results(contenders);
    var order = new ArrayList<>(contenders);
    for (int round = 1; round <= rounds; round++) {
      for (Contender contender : order) {
        System.err.printf("%s, round %d of %d: %s%n", choice, round, rounds, contender.label());
        run(scenario, contender, results);
      }
      // No server always runs first, or always after the same other one.
      Collections.rotate(order, -1);
    }
    System.out.printf("%n%s%n%n%s", scenario.description(), results.table());
    Charts.draw(results, charts, choice.toString());
  }

  private static void run(Scenario scenario, Contender contender, Results results)
      throws IOException, InterruptedException {
    try (var workspace = new Workspace(Files.createTempDirectory("baton-benchmark-"))) {
      try {
        scenario.run(contender, workspace.dir(), results);
      } catch (IOException e) {
        if (!workspace.keep()) {
          throw new IOException("interrupted", e);
        }
        throw new IOException(e.getMessage() + " (the logs are in " + workspace.dir() + ")", e);
      }
    }
  }
}
