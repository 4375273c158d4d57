package io.baton.remote.topology;

import static java.util.Objects.requireNonNull;

import io.baton.protocol.SlotSet;
import io.baton.protocol.resp.Reply;
import io.baton.runtime.Endpoint;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The cluster as one node sees it, from CLUSTER NODES. It is immutable. */
public final class TopologyView {
  private final NodeView myself;
  private final Map<String, NodeView> members;
  private final Map<String, ShardView> shards = new LinkedHashMap<>();
  private final boolean handshaking;

  private TopologyView(NodeView myself, Map<String, NodeView> members, boolean handshaking) {
    this.handshaking = handshaking;
    this.myself = myself;
    this.members = members;
    // After a failover, the old primary is listed as one until it returns.
    Comparator<NodeView> likeliestPrimaryFirst =
        Comparator.comparing((NodeView member) -> member.slots().isEmpty())
            .thenComparing(member -> !member.isPrimary())
            .thenComparing(NodeView::failed)
            .thenComparingInt(member -> member.slots().next(0))
            .thenComparing(NodeView::toString);
    members.values().stream()
        .sorted(likeliestPrimaryFirst)
        .collect(Collectors.groupingBy(NodeView::shard, LinkedHashMap::new, Collectors.toList()))
        .forEach(
            (id, all) ->
                shards.put(id, new ShardView(id, all.getFirst(), all.subList(1, all.size()))));
  }

  /** From CLUSTER SHARDS, the shard of each node. Older servers give a shard no ID. */
  public static Map<String, String> shardIds(Reply reply) {
    Map<String, String> ids = new HashMap<>();
    for (Reply shard : reply.asList()) {
      Map<String, Reply> fields = shard.asMap();
      List<String> nodes =
          requireNonNull(fields.get("nodes")).asList().stream()
              .map(node -> requireNonNull(node.asMap().get("id")).asText())
              .toList();
      Reply id = fields.get("id");
      nodes.forEach(node -> ids.put(node, id == null ? nodes.getFirst() : id.asText()));
    }
    return ids;
  }

  /** Parses CLUSTER NODES alone, and so names each shard after its primary. */
  public static TopologyView parse(String clusterNodes, Endpoint asked) {
    return parse(clusterNodes, Map.of(), asked);
  }

  /**
   * Parses CLUSTER NODES. Nodes that are still in their handshake are left out.
   *
   * @param shardIds from {@link #shardIds}
   * @throws IllegalArgumentException if the text has another form
   */
  public static TopologyView parse(
      String clusterNodes, Map<String, String> shardIds, Endpoint asked) {
    Map<String, NodeView> members = new LinkedHashMap<>();
    boolean handshaking = false;
    for (String line : clusterNodes.lines().toList()) {
      NodeView node = ClusterNodesLine.parse(line, asked);
      if (node.flags().contains(NodeView.Flag.HANDSHAKE)) {
        handshaking = true;
      } else {
        String own = shardIds.getOrDefault(node.id(), node.shard());
        members.put(node.id(), node.inShard(shardIds.getOrDefault(node.primaryId(), own)));
      }
    }
    NodeView myself =
        members.values().stream()
            .filter(node -> node.flags().contains(NodeView.Flag.MYSELF))
            .findAny()
            .orElseThrow(() -> new IllegalArgumentException("no line is marked as myself"));
    return new TopologyView(myself, members, handshaking);
  }

  /** The same, with the members that these know by a host name under that name. */
  public TopologyView withNamesOf(List<NodeRef> known) {
    Map<String, NodeView> named = new LinkedHashMap<>(members);
    known.stream()
        .filter(node -> node.address().isName())
        .forEach(
            node -> named.computeIfPresent(node.id(), (_, member) -> member.at(node.address())));
    return new TopologyView(requireNonNull(named.get(myself.id())), named, handshaking);
  }

  /** Whether the viewer is still meeting some node. */
  public boolean isHandshaking() {
    return handshaking;
  }

  /** Whether both views have the same nodes, with the same primaries and slots. */
  public boolean agreesWith(TopologyView other) {
    return members.size() == other.members.size()
        && members.values().stream().allMatch(other::confirms);
  }

  /** Whether this view gives a node the same primary and slots. */
  public boolean confirms(NodeView node) {
    return member(node.id()).filter(own -> own.role().equals(node.role())).isPresent();
  }

  public NodeView myself() {
    return myself;
  }

  public List<NodeView> members() {
    return List.copyOf(members.values());
  }

  public List<NodeRef> refs() {
    return members.values().stream().map(NodeView::ref).toList();
  }

  public Optional<NodeView> member(String id) {
    return Optional.ofNullable(members.get(id));
  }

  /** In the order of their first slots, and those without any last. */
  public List<ShardView> shards() {
    return List.copyOf(shards.values());
  }

  public Optional<ShardView> shard(String id) {
    return Optional.ofNullable(shards.get(id));
  }

  public ShardView shardOf(NodeView member) {
    return requireNonNull(shards.get(member.shard()));
  }

  public Optional<NodeView> owner(int slot) {
    return members.values().stream().filter(member -> member.slots().contains(slot)).findAny();
  }

  /** The slots that have an owner. */
  public SlotSet served() {
    return members.values().stream().map(NodeView::slots).reduce(SlotSet.EMPTY, SlotSet::union);
  }
}
