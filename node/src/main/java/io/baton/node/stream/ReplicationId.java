package io.baton.node.stream;

/**
 * The ID of a node's stream. A node that starts to write a stream which it had been following, or
 * had saved, gives it a new one, since others may have gone further under the old.
 *
 * @param branchOffset the last offset that both IDs share, or -1
 */
public record ReplicationId(String current, String previous, long branchOffset) {
  static ReplicationId of(String id) {
    return new ReplicationId(id, "0".repeat(id.length()), -1);
  }

  ReplicationId branch(String newId, long offset) {
    return new ReplicationId(newId, current, offset);
  }

  /** Whether a replica at this place has seen nothing that this stream lacks. */
  public boolean includes(String otherId, long offset) {
    return otherId.equals(current) || (otherId.equals(previous) && offset <= branchOffset);
  }
}
