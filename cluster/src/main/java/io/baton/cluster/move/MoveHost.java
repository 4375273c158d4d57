package io.baton.cluster.move;

import io.baton.cluster.Cluster;
import io.baton.cluster.membership.Member;
import io.baton.cluster.model.SafetyRule;
import io.baton.protocol.SlotSet;
import io.baton.protocol.resp.ErrorCode;
import io.baton.runtime.Clock;
import io.baton.runtime.Dialer;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Scheduler;

/** What one side of a move needs from the primary that it runs on. */
public interface MoveHost {
  Cluster cluster();

  Clock clock();

  Scheduler scheduler();

  Dialer dialer();

  /** Where that dialer reaches a member. */
  default Endpoint endpointOf(Member member) {
    return member.clientEndpoint();
  }

  long maxHoldMillis();

  long nodeTimeoutMillis();

  boolean keeps(SafetyRule rule);

  /** Writes a record into the stream, and hides, reveals or drops data as it implies. */
  void write(ShardRecord record);

  /**
   * Runs an action once every in-sync replica has all that was written so far, which may be at
   * once.
   */
  void whenReplicated(Runnable action);

  /**
   * The same, but for the replies that synchronous mode holds. It never runs on a former primary.
   */
  void whenCommitted(Runnable action);

  /** Says which in-sync replicas are behind, for an operator to read. */
  String describeLateReplicas();

  /** Runs an action once all that was written so far is in whatever this node persists. */
  void whenPersisted(Runnable action);

  /** Makes writes to these slots wait, and those that have no keys. */
  Hold hold(SlotSet slots);

  /** Whether any of the node's jobs is between its hold and its end. */
  boolean isHandingOver();

  /** Commands that are being kept waiting. */
  interface Hold {
    void includeReads();

    /** Answers the commands with an error instead, until the release. */
    void refuseWith(ErrorCode code, String detail);

    void release();
  }
}
