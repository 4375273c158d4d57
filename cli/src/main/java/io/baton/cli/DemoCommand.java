package io.baton.cli;

import io.baton.cli.demo.CrashDemo;
import io.baton.cli.demo.Demo;
import io.baton.cli.demo.DemoDirectory;
import io.baton.cli.demo.SwitchoverDemo;
import io.baton.cli.signal.Signals;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "demo",
    description = {
      "Grow a cluster under load, and show what its clients saw.",
      "",
      "Starts three shards with a replica each in a temporary directory, and adds a",
      "fourth while clients check every reply. With switchover, a standalone pair",
      "behind a gateway swaps roles instead. Exits with 1 on any error or lost write.",
      "",
      "With crash, primaries are killed, first with replication-mode async and then",
      "with sync. Exits with 1 if that loses a write.",
      ""
    })
final class DemoCommand implements Callable<Integer> {
  private static final int MIN_KEYS = 100;
  private static final int MAX_KEYS = 50_000_000;
  private static final int INTERRUPTED = 130;

  /** What is shown. */
  enum Show {
    SCALE,
    SWITCHOVER,
    CRASH
  }

  @Parameters(
      arity = "0..1",
      paramLabel = "scale|switchover|crash",
      description = "What to show (default: scale).")
  Show show = Show.SCALE;

  @Option(
      names = "--keys",
      paramLabel = "N",
      description = "Keys to load, except for crash (default: 200000).")
  int keys = 200_000;

  @Override
  public Integer call() throws IOException {
    if (keys < MIN_KEYS || keys > MAX_KEYS) {
      throw new IOException("--keys must be between " + MIN_KEYS + " and " + MAX_KEYS);
    }
    Signals.interruptThisThread();
    try {
      DemoDirectory.Show chosen =
          switch (show) {
            case SCALE -> new Demo(keys, System.out)::run;
            case SWITCHOVER -> new SwitchoverDemo(keys, System.out)::run;
            case CRASH -> new CrashDemo(System.out)::run;
          };
      return DemoDirectory.run(chosen, System.out) ? 0 : 1;
    } catch (InterruptedException e) {
      System.out.println("\nInterrupted.");
      return INTERRUPTED;
    }
  }
}
