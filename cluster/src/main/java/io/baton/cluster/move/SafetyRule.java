package io.baton.cluster.move;

/**
 * Rules that the simulator can switch off, one at a time, to show that its checks notice. Nothing
 * in a server's configuration reaches them.
 */
public enum SafetyRule {
  /** Without it, the hold's time limit still rolls back after the slots were released. */
  SOURCE_NEVER_RESUMES_AFTER_RELEASING,

  /** Without it, the source drops its copy as soon as the target serves. */
  SOURCE_KEEPS_ITS_COPY_UNTIL_THE_TARGET_IS_SAFE,

  /** Without it, a restarted source serves the slots of its open jobs at once. */
  RESTARTED_SOURCE_SETTLES_FIRST
}
