package io.baton.cli;

import io.baton.cli.demo.Demo;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "demo",
    description = {
      "Grow a cluster under load, and show what its clients saw.",
      "",
      "Starts three shards with a replica each in a temporary directory, and adds a",
      "fourth while clients check every reply. Exits with 1 on any error or lost write.",
      ""
    })
final class DemoCommand implements Callable<Integer> {
  private static final int MIN_KEYS = 100;
  private static final int MAX_KEYS = 50_000_000;
  private static final int INTERRUPTED = 130;

  @Option(names = "--keys", paramLabel = "N", description = "Keys to load (default: 200000).")
  int keys = 200_000;

  @Override
  public Integer call() throws IOException {
    if (keys < MIN_KEYS || keys > MAX_KEYS) {
      throw new IOException("--keys must be between " + MIN_KEYS + " and " + MAX_KEYS);
    }
    Signals.interruptThisThread();
    try {
      return new Demo(keys, System.out).run() ? 0 : 1;
    } catch (InterruptedException e) {
      System.out.println("\nInterrupted.");
      return INTERRUPTED;
    }
  }
}
