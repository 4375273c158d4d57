package io.baton.controller.model;

import io.baton.protocol.SlotSet;
import io.baton.protocol.runtime.Endpoint;
import java.util.List;

/**
 * The cluster as its nodes describe it just now.
 *
 * @param problems empty if all is well
 * @param jobs the open ones
 */
public record Status(
    List<Shard> shards, List<String> problems, List<Job.Summary> jobs, Policy autoRebalance) {

  /** Its primary is the first of its nodes. */
  public record Shard(String id, SlotSet slots, double weight, List<Node> nodes) {}

  /** The figures of a node that does not answer are 0. */
  public record Node(
      String id,
      Endpoint address,
      Role role,
      Health health,
      boolean drained,
      String zone,
      long keys,
      long usedBytes,
      List<OpenMove> moves) {}

  public enum Role {
    PRIMARY,
    REPLICA
  }

  public enum Health {
    OK,
    SYNCING,
    UNREACHABLE
  }
}
