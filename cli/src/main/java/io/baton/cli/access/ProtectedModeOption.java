package io.baton.cli.access;

import picocli.CommandLine.Option;

/** The option of a program through which clients reach nodes. */
public final class ProtectedModeOption {
  private enum Choice {
    YES,
    NO
  }

  @Option(
      names = "--protected-mode",
      paramLabel = "CHOICE",
      description = "yes (default) refuses other machines while the nodes do; or no.")
  private Choice choice = Choice.YES;

  public boolean isOn() {
    return choice == Choice.YES;
  }
}
