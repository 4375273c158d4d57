package io.baton.doctor;

import io.baton.remote.topology.NodeView;
import io.baton.remote.topology.ShardView;
import io.baton.remote.topology.TopologyView;
import io.baton.runtime.Endpoint;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What all nodes said.
 *
 * @param view the cluster as the first node sees it, or null for a standalone server
 * @param silent why the other nodes said nothing
 * @param members the standalone nodes that are meant to be in one group
 */
record Examination(
    @Nullable TopologyView view,
    Map<Endpoint, NodeFacts> facts,
    Map<Endpoint, String> silent,
    Set<Endpoint> members) {
  Collection<NodeFacts> nodes() {
    return facts.values();
  }

  Optional<NodeFacts> of(NodeView member) {
    return Optional.ofNullable(facts.get(member.address()));
  }

  List<NodeFacts> primaries() {
    return nodes().stream().filter(node -> node.info().isPrimary()).toList();
  }

  /** The shards that have slots. */
  List<ShardView> servingShards() {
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
