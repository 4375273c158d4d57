package io.baton.remote.topology;

import io.baton.protocol.SlotSet;
import java.util.List;
import java.util.stream.Stream;

/** A primary and the nodes that follow it, or will once they are back. */
public record ShardView(String id, NodeView primary, List<NodeView> replicas) {
  public ShardView {
    replicas = List.copyOf(replicas);
  }

  public SlotSet slots() {
    return primary.slots();
  }

  public List<NodeView> members() {
    return Stream.concat(Stream.of(primary), replicas.stream()).toList();
  }

  public List<NodeRef> refs() {
    return members().stream().map(NodeView::ref).toList();
  }

  @Override
  public String toString() {
    return "the shard of " + primary;
  }
}
