package io.baton.node.replication;

/**
 * The name of a node's stream. A node that starts to write a stream which it had been following, or
 * had saved, renames it, since others may have gone further under the old name.
 *
 * @param previousId the name before that
 * @param branchOffset the last offset that both names share, or -1
 */
public record History(String id, String previousId, long branchOffset) {
  static History named(String id) {
    return new History(id, "0".repeat(id.length()), -1);
  }

  History branch(String newId, long offset) {
    return new History(newId, id, offset);
  }

  /** Whether a replica at this place has seen nothing that this stream lacks. */
  boolean includes(String otherId, long offset) {
    return otherId.equals(id) || (otherId.equals(previousId) && offset <= branchOffset);
  }
}
