package io.baton.node.config;

/** The values of repl-diskless-load: what a replica does with its old data in a full sync. */
public enum DisklessLoad {
  /**
   * Like {@link #SWAPDB} if the old and the new data both fit, and otherwise like {@link
   * #DISABLED}.
   */
  AUTO,
  /** Keeps it until the snapshot is whole on disk. */
  DISABLED,
  /** Like {@link #DISABLED}, unless there is none. */
  ON_EMPTY_DB,
  /** Keeps it until the snapshot is whole in memory. */
  SWAPDB,
  /** Drops it at once. */
  FLUSH_BEFORE_LOAD
}
