package io.baton.controller.model;

import io.baton.protocol.SlotSet;
import io.baton.runtime.Endpoint;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The cluster as its nodes describe it just now.
 *
 * @param problems empty if all is well
 * @param jobs the open ones
 * @param standalone whether the nodes are a standalone group, shown as one shard
 */
public record Status(
    List<ShardStatus> shards,
    List<String> problems,
    List<Job.Summary> jobs,
    Policy autoRebalance,
    boolean standalone) {

  /** The nodes that answered. */
  public List<Node> answering() {
    return shards.stream()
        .flatMap(shard -> shard.nodes().stream())
        .filter(node -> node.health() != Health.UNREACHABLE)
        .toList();
  }

  /** Its primary is the first of its nodes. */
  public record ShardStatus(String id, SlotSet slots, double weight, List<Node> nodes) {}

  /**
   * The figures of a node that does not answer are 0.
   *
   * @param runId changes when its process restarts
   * @param offset how much of its shard's replication stream it has
   * @param maxBytes its maxmemory
   * @param formerPrimary whether it led until it stopped answering
   * @param starting whether it has just started and is not ready yet
   */
  public record Node(
      String id,
      Endpoint address,
      Role role,
      Health health,
      boolean drained,
      String zone,
      long keys,
      long usedBytes,
      long maxBytes,
      boolean formerPrimary,
      List<OpenMove> moves,
      String runId,
      long offset,
      boolean starting,
      @Nullable List<WholeDatabase> wholeDatabases) {
    /** A controller that is yet to be upgraded lists none. */
    @Override
    public List<WholeDatabase> wholeDatabases() {
      return Objects.requireNonNullElse(wholeDatabases, List.of());
    }
  }

  /** One that has keys. */
  public record WholeDatabase(int database, int slot, long keys) {}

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
