package io.baton.controller.survey;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.baton.controller.model.NodeRef;
import io.baton.protocol.SlotSet;
import io.baton.protocol.resp.Reply;
import io.baton.runtime.Endpoint;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The cluster as one node sees it. */
public final class View {
  private static final Pattern ADDRESS = Pattern.compile("([^,]*):(\\d+)@(\\d+)(,.*)?");
  private static final int FIXED_FIELDS = 8;

  private final Member myself;
  private final Map<String, Member> members;
  private final Map<String, Shard> shards = new LinkedHashMap<>();

  private View(Member myself, Map<String, Member> members) {
    this.myself = myself;
    this.members = members;
    // After a failover, the old primary is listed as one until it returns.
    Comparator<Member> likeliestPrimaryFirst =
        Comparator.comparing((Member member) -> member.slots().isEmpty())
            .thenComparing(member -> !member.isPrimary())
            .thenComparing(Member::failed)
            .thenComparingInt(member -> member.slots().next(0))
            .thenComparing(Member::toString);
    members.values().stream()
        .sorted(likeliestPrimaryFirst)
        .collect(Collectors.groupingBy(Member::shard, LinkedHashMap::new, Collectors.toList()))
        .forEach(
            (id, all) -> shards.put(id, new Shard(id, all.getFirst(), all.subList(1, all.size()))));
  }

  /** From CLUSTER SHARDS, the shard of each node. Older servers give a shard no ID. */
  static Map<String, String> shardIds(Reply reply) {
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

  public static View parse(String clusterNodes, Map<String, String> shardIds, Endpoint asked) {
    Map<String, Member> members = new LinkedHashMap<>();
    Member myself = null;
    for (String line : clusterNodes.lines().toList()) {
      List<String> fields = List.of(line.strip().split(" ", -1));
      List<String> flags = List.of(fields.get(2).split(",", -1));
      if (!flags.contains("handshake")) {
        String id = fields.getFirst();
        String primaryId = fields.get(3).equals("-") ? "" : fields.get(3);
        Member member =
            new Member(
                ref(id, fields.get(1), flags.contains("myself") ? asked.host() : ""),
                shardIds.getOrDefault(
                    primaryId, shardIds.getOrDefault(id, primaryId.isEmpty() ? id : primaryId)),
                primaryId,
                flags.contains("fail"),
                slots(fields.subList(FIXED_FIELDS, fields.size())));
        members.put(id, member);
        myself = flags.contains("myself") ? member : myself;
      }
    }
    return new View(requireNonNull(myself), members);
  }

  private static NodeRef ref(String id, String field, String hostIfUnknown) {
    Matcher address = ADDRESS.matcher(field);
    if (!address.matches()) {
      throw new IllegalArgumentException("not ip:port@busport");
    }
    String host = address.group(1).isEmpty() ? hostIfUnknown : address.group(1);
    return new NodeRef(
        id,
        new Endpoint(host, Integer.parseInt(address.group(2))),
        Integer.parseInt(address.group(3)));
  }

  /** What is in brackets notes a per-key migration, not ownership. */
  private static SlotSet slots(List<String> ranges) {
    return SlotSet.parse(
        ranges.stream().filter(range -> !range.startsWith("[")).collect(joining(",")));
  }

  public Member myself() {
    return myself;
  }

  public List<Member> members() {
    return List.copyOf(members.values());
  }

  public List<NodeRef> refs() {
    return members.values().stream().map(Member::ref).toList();
  }

  public Optional<Member> member(String id) {
    return Optional.ofNullable(members.get(id));
  }

  /** In the order of their first slots, and those without any last. */
  public List<Shard> shards() {
    return List.copyOf(shards.values());
  }

  public Optional<Shard> shard(String id) {
    return Optional.ofNullable(shards.get(id));
  }

  public Shard shardOf(Member member) {
    return requireNonNull(shards.get(member.shard()));
  }

  public Optional<Member> owner(int slot) {
    return members.values().stream().filter(member -> member.slots().contains(slot)).findAny();
  }

  /** The slots that have an owner. */
  public SlotSet served() {
    return members.values().stream().map(Member::slots).reduce(SlotSet.EMPTY, SlotSet::union);
  }
}
