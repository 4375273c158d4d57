package io.baton.controller.doctor;

import io.baton.controller.survey.Member;
import io.baton.controller.survey.Shard;
import io.baton.controller.survey.View;
import io.baton.runtime.Endpoint;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What all nodes said.
 *
 * @param view the cluster as the first node sees it, or null for a standalone server
 * @param silent why the other nodes said nothing
 */
record Examination(
    @Nullable View view, Map<Endpoint, NodeFacts> facts, Map<Endpoint, String> silent) {
  Collection<NodeFacts> nodes() {
    return facts.values();
  }

  Optional<NodeFacts> of(Member member) {
    return Optional.ofNullable(facts.get(member.address()));
  }

  List<NodeFacts> primaries() {
    return nodes().stream().filter(node -> node.info().text("role").equals("master")).toList();
  }

  /** The shards that have slots. */
  List<Shard> servingShards() {
    return view == null
        ? List.of()
        : view.shards().stream().filter(s -> !s.slots().isEmpty()).toList();
  }

  long keys() {
    return primaries().stream().mapToLong(NodeFacts::keys).sum();
  }

  /** What mends a thing on Baton nodes, or on others. */
  String remedy(String forBaton, String forOthers) {
    return nodes().stream().allMatch(NodeFacts::isBaton) ? forBaton : forOthers;
  }
}
