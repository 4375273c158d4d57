package io.baton.controller.survey;

import io.baton.controller.model.NodeRef;
import io.baton.protocol.SlotSet;
import java.util.List;
import java.util.stream.Stream;

/** A primary and the nodes that follow it, or will once they are back. */
public record Shard(String id, Member primary, List<Member> replicas) {
  public SlotSet slots() {
    return primary.slots();
  }

  public List<Member> members() {
    return Stream.concat(Stream.of(primary), replicas.stream()).toList();
  }

  public List<NodeRef> refs() {
    return members().stream().map(Member::ref).toList();
  }

  @Override
  public String toString() {
    return "the shard of " + primary;
  }
}
