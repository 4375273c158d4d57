package io.baton.node.snapshot;

/** What a finished save or rewrite took. */
public record SnapshotCost(long seconds, long retainedBytes) {
  /** Before the first. */
  public static final SnapshotCost NONE = new SnapshotCost(-1, 0);
}
