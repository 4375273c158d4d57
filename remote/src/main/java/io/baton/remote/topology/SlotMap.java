package io.baton.remote.topology;

import io.baton.protocol.KeySlot;
import io.baton.protocol.SlotSet;
import io.baton.protocol.resp.Reply;
import io.baton.runtime.Endpoint;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Which node serves each slot, at the addresses that clients are meant to use. It is immutable. A
 * standalone group is one shard with all the slots.
 */
public final class SlotMap {
  public static final SlotMap NONE = new SlotMap(false, List.of(), Set.of());

  /** A shard's slots, its primary, and its replicas that are fit to serve. */
  public record Route(SlotSet slots, Endpoint primary, List<Endpoint> replicas) {
    public Route {
      replicas = List.copyOf(replicas);
    }
  }

  private final boolean clustered;
  private final List<Route> shards;
  private final Set<Endpoint> nodes;
  private final @Nullable Route[] bySlot = new Route[KeySlot.COUNT];

  private SlotMap(boolean clustered, List<Route> shards, Set<Endpoint> nodes) {
    this.clustered = clustered;
    this.shards =
        shards.stream().sorted(Comparator.comparingInt(shard -> shard.slots.next(0))).toList();
    this.nodes = Collections.unmodifiableSet(nodes);
    for (Route shard : this.shards) {
      shard
          .slots
          .ranges()
          .forEach(range -> Arrays.fill(bySlot, range.first(), range.last() + 1, shard));
    }
  }

  /**
   * Reads CLUSTER SHARDS.
   *
   * @throws RuntimeException if the reply has another form
   */
  public static SlotMap ofClusterShards(Reply reply, Endpoint asked, boolean tls) {
    String portField = tls ? "tls-port" : "port";
    List<Route> shards = new ArrayList<>();
    Set<Endpoint> nodes = new LinkedHashSet<>();
    for (Reply entry : reply.asList()) {
      List<Endpoint> primaries = new ArrayList<>();
      List<Endpoint> replicas = new ArrayList<>();
      for (Reply member : field(entry.asMap(), "nodes").asList()) {
        Map<String, Reply> fields = member.asMap();
        Endpoint node =
            endpoint(
                fields.getOrDefault("endpoint", new Reply.Nil()), field(fields, portField), asked);
        boolean online = field(fields, "health").asText().equals("online");
        nodes.add(node);
        if (field(fields, "role").asText().equals("master")) {
          // After a failover, the lost primary is still listed as one.
          primaries.add(online ? 0 : primaries.size(), node);
        } else if (online) {
          replicas.add(node);
        }
      }
      SlotSet slots = slots(field(entry.asMap(), "slots").asList());
      if (!slots.isEmpty() && !primaries.isEmpty()) {
        replicas.sort(Comparator.comparing(Endpoint::toString));
        shards.add(new Route(slots, primaries.getFirst(), replicas));
      }
    }

    return new SlotMap(true, shards, nodes);
  }

  /**
   * Reads CLUSTER SLOTS, which servers before Redis 7 have too. It lists no node without slots.
   *
   * @throws RuntimeException if the reply has another form
   */
  public static SlotMap ofClusterSlots(Reply reply, Endpoint asked) {
    Map<Endpoint, Route> byPrimary = new LinkedHashMap<>();
    Set<Endpoint> nodes = new LinkedHashSet<>();
    for (Reply row : reply.asList()) {
      List<Reply> fields = row.asList();
      List<Endpoint> members =
          fields.stream()
              .skip(2)
              .map(Reply::asList)
              .map(node -> endpoint(node.get(0), node.get(1), asked))
              .toList();
      var route =
          new Route(
              slots(fields.subList(0, 2)), members.getFirst(), members.subList(1, members.size()));
      byPrimary.merge(
          route.primary,
          route,
          (old, more) -> new Route(old.slots.union(more.slots), old.primary, old.replicas));
      nodes.addAll(members);
    }
    return new SlotMap(true, List.copyOf(byPrimary.values()), nodes);
  }

  public static SlotMap standalone(Endpoint primary, List<Endpoint> replicas) {
    Set<Endpoint> nodes = new LinkedHashSet<>(List.of(primary));
    nodes.addAll(replicas);
    return new SlotMap(false, List.of(new Route(SlotSet.ALL, primary, replicas)), nodes);
  }

  public boolean isClustered() {
    return clustered;
  }

  /** The shards that have slots, in the order of their first slots. */
  public List<Route> shards() {
    return shards;
  }

  public @Nullable Route shardOf(int slot) {
    return bySlot[slot];
  }

  /** Null if no shard has the slot. */
  public @Nullable Endpoint primaryOf(int slot) {
    Route shard = bySlot[slot];
    return shard == null ? null : shard.primary;
  }

  /** Whether a node is the primary of some slot. */
  public boolean isPrimary(Endpoint node) {
    return shards.stream().anyMatch(shard -> shard.primary.equals(node));
  }

  /** The slots that have a primary. */
  public SlotSet served() {
    return shards.stream().map(Route::slots).reduce(SlotSet.EMPTY, SlotSet::union);
  }

  /** Every node, also those without slots. */
  public Set<Endpoint> nodes() {
    return nodes;
  }

  /** Whether every slot has the same primary in both. */
  public boolean hasPrimariesOf(SlotMap other) {
    return shards.size() == other.shards.size()
        && IntStream.range(0, shards.size())
            .allMatch(
                i ->
                    shards.get(i).primary.equals(other.shards.get(i).primary)
                        && shards.get(i).slots.equals(other.shards.get(i).slots));
  }

  private static SlotSet slots(List<Reply> bounds) {
    var slots = new BitSet();
    for (int i = 0; i < bounds.size(); i += 2) {
      slots.set((int) bounds.get(i).asLong(), (int) bounds.get(i + 1).asLong() + 1);
    }
    return SlotSet.copyOf(slots);
  }

  /** A missing or empty host stands for the one that was asked. */
  private static Endpoint endpoint(Reply host, Reply port, Endpoint asked) {
    String name = host instanceof Reply.Nil ? "" : host.asText();
    return new Endpoint(name.isEmpty() ? asked.host() : name, (int) port.asLong());
  }

  private static Reply field(Map<String, Reply> fields, String name) {
    Reply value = fields.get(name);
    if (value == null) {
      throw new IllegalArgumentException("CLUSTER SHARDS lacks the field " + name);
    }
    return value;
  }
}
