package io.baton.controller.survey;

import io.baton.controller.model.NodeRef;
import io.baton.protocol.SlotSet;
import io.baton.runtime.Endpoint;

/**
 * A line of CLUSTER NODES.
 *
 * @param primaryId the node that it replicates, or empty for a primary
 * @param failed whether the cluster has agreed that it is down
 */
public record Member(NodeRef ref, String shard, String primaryId, boolean failed, SlotSet slots) {
  public String id() {
    return ref.id();
  }

  public Endpoint address() {
    return ref.address();
  }

  public boolean isPrimary() {
    return primaryId.isEmpty();
  }

  /** What all nodes should come to agree on about this one. */
  public String role() {
    return id() + " " + primaryId + " " + slots;
  }

  @Override
  public String toString() {
    return ref.toString();
  }
}
