package io.baton.cluster.model;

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
  RESTARTED_SOURCE_SETTLES_FIRST,
  /** Without it, no step of a move waits for replicas. */
  MOVES_WAIT_FOR_REPLICAS,
  /** Without it, a replica may be elected although moves did not wait for it. */
  ONLY_IN_SYNC_REPLICAS_STAND,
  /** Without it, a replica keeps its ballot when its primary takes a higher epoch. */
  REPLICA_DROPS_ITS_BALLOT,
  /** Without it, a primary raises its epoch without telling its in-sync replicas. */
  EPOCH_IS_REPLICATED_FIRST,
  /** Without it, a primary raises its epoch, or lets a replica take over, during a handover. */
  ONE_CHANGE_AT_A_TIME,
  /** Without it, a promoted replica claims and serves the slots of open moves at once. */
  PROMOTION_SETTLES_FIRST,
  /** Without it, a promoted replica claims what the bus last told it of its primary. */
  OUTCOMES_COME_FROM_THE_STREAM,
  /** Without it, a promoted replica that claims no slots leaves its old primary in place. */
  SLOTLESS_SUCCESSOR_DEMOTES,
  /** Without it, a restarted primary serves and feeds its replicas at once. */
  RESTARTED_PRIMARY_YIELDS,
  /** Without it, a primary resumes as soon as a planned failover has taken too long. */
  HOLD_OUTLASTS_THE_TARGETS_DEADLINE,
  /** Without it, a primary that has lost touch with the majority goes on serving. */
  CUT_OFF_PRIMARY_STOPS,

  // Synchronous mode

  /** Without it, a write is answered at once. */
  WRITES_WAIT_FOR_REPLICAS,

  /** Without it, a read or a notification can tell of a write that is not committed. */
  READS_WAIT_FOR_WRITES,

  /** Without it, a primary records a replica as in sync before it waits for it. */
  REPLICA_IS_AWAITED_BEFORE_IT_IS_RECORDED,

  /** Without it, a primary commits without a silent replica before that is recorded. */
  REPLICA_IS_RECORDED_OUT_FIRST,

  /** Without it, a replica that was put out may be elected. */
  ONLY_RECORDED_MEMBERS_LEAD,

  /** Without it, a node stays a member after a restart that lost writes. */
  RESTART_ENDS_MEMBERSHIP,

  /** Without it, a replica stays a member after it has dropped its data for a full sync. */
  FULL_SYNC_ENDS_MEMBERSHIP,

  /** Without it, a new primary takes the stream that it inherited for committed. */
  INHERITED_STREAM_IS_COMMITTED_FIRST,

  /** Without it, a primary that steps down sends the replies that it held. */
  DEPOSED_PRIMARY_RELEASES_NOTHING,

  /** Without it, a replica takes over while the lease that it granted still runs. */
  SUCCESSOR_OUTWAITS_THE_LEASE,

  /**
   * Without it, a voter forgets in time, or in a restart, that its candidate may have won unheard.
   */
  DOUBT_OUTLASTS_THE_BALLOT,

  /** Without it, the source of a move releases slots with writes that are not committed. */
  MOVE_COMMITS_BEFORE_RELEASING,

  /** Without it, a restarted primary leads on with what it has if no member takes over. */
  SHARD_WITHOUT_A_MEMBER_STAYS_DOWN
}
