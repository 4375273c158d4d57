package io.baton.cli.cluster;

import picocli.CommandLine.Option;

/** Whether a plan is carried out, and whether its user is asked first. */
final class Consent {
  @Option(
      names = {"-y", "--yes"},
      description = "Carry the plan out without asking.")
  boolean yes;

  @Option(names = "--dry-run", description = "Print the plan, and stop there.")
  boolean dryRun;
}
