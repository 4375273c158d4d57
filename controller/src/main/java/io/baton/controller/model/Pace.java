package io.baton.controller.model;

/**
 * How hard a job may work the nodes. A node is the source of one of its moves at a time.
 *
 * @param parallel the most moves at once
 * @param bytesPerSecond the most that each move copies, or 0 for no limit
 */
public record Pace(int parallel, long bytesPerSecond) {
  public static final Pace DEFAULT = new Pace(4, 0);

  public Pace {
    Refusal.require(parallel >= 1 && parallel <= 64, "parallel must be between 1 and 64");
    Refusal.require(bytesPerSecond >= 0, "the bandwidth cannot be negative");
  }
}
