package io.baton.proxy.backend;

import static java.util.Objects.requireNonNull;

import io.baton.protocol.KeySlot;
import io.baton.protocol.SlotSet;
import io.baton.protocol.resp.Reply;
import io.baton.runtime.Endpoint;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Who serves which slot, as one node described it. A standalone group is one shard with them all.
 */
public final class Routes {
  static final Routes NONE = new Routes(false, List.of(), Set.of());

  /** A primary, its slots, and its replicas that are fit to serve. */
  public record Shard(SlotSet slots, Endpoint primary, List<Endpoint> replicas) {}

  private final boolean clustered;
  private final List<Shard> shards;
  private final Set<Endpoint> nodes;
  private final @Nullable Shard[] bySlot = new Shard[KeySlot.COUNT];

  private Routes(boolean clustered, List<Shard> shards, Set<Endpoint> nodes) {
    this.clustered = clustered;
    this.shards = shards;
    this.nodes = nodes;
    for (Shard shard : shards) {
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
  static Routes ofCluster(Reply reply, Endpoint asked, String portField) {
    List<Shard> shards = new ArrayList<>();
    Set<Endpoint> nodes = new LinkedHashSet<>();
    for (Reply entry : reply.asList()) {
      List<Endpoint> primaries = new ArrayList<>();
      List<Endpoint> replicas = new ArrayList<>();
      for (Reply member : requireNonNull(entry.asMap().get("nodes")).asList()) {
        Map<String, Reply> fields = member.asMap();
        Endpoint node = endpoint(fields, asked, portField);
        boolean online = text(fields, "health").equals("online");
        nodes.add(node);
        if (text(fields, "role").equals("master")) {
          // After a failover, the lost primary is still listed as one.
          primaries.add(online ? 0 : primaries.size(), node);
        } else if (online) {
          replicas.add(node);
        }
      }
      SlotSet slots = slots(requireNonNull(entry.asMap().get("slots")).asList());
      if (!slots.isEmpty() && !primaries.isEmpty()) {
        replicas.sort(Comparator.comparing(Endpoint::toString));
        shards.add(new Shard(slots, primaries.getFirst(), replicas));
      }
    }
    shards.sort(Comparator.comparingInt(shard -> shard.slots.next(0)));
    return new Routes(true, shards, nodes);
  }

  /** Reads a standalone primary's ROLE. */
  static Routes ofGroup(List<Reply> role, Endpoint primary) {
    List<Endpoint> replicas =
        role.get(2).asList().stream()
            .map(Reply::asList)
            .map(fields -> new Endpoint(fields.get(0).asText(), (int) fields.get(1).asLong()))
            .toList();
    Set<Endpoint> nodes = new LinkedHashSet<>(List.of(primary));
    nodes.addAll(replicas);
    return new Routes(false, List.of(new Shard(SlotSet.ALL, primary, replicas)), nodes);
  }

  public boolean isClustered() {
    return clustered;
  }

  /** The shards that have slots. */
  public List<Shard> shards() {
    return shards;
  }

  public @Nullable Shard shardOf(int slot) {
    return bySlot[slot];
  }

  /** Null if no shard has the slot. */
  public @Nullable Endpoint primaryOf(int slot) {
    Shard shard = bySlot[slot];
    return shard == null ? null : shard.primary;
  }

  /** Every node, also those without slots. */
  public Set<Endpoint> nodes() {
    return nodes;
  }

  /** Whether every slot has the same primary in both. */
  public boolean hasPrimariesOf(Routes other) {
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

  /** An empty endpoint stands for the host that was asked. */
  private static Endpoint endpoint(Map<String, Reply> fields, Endpoint asked, String portField) {
    String host = fields.get("endpoint") instanceof Reply.Bulk named ? named.toString() : "";
    return new Endpoint(
        host.isEmpty() ? asked.host() : host, Integer.parseInt(text(fields, portField)));
  }

  private static String text(Map<String, Reply> fields, String name) {
    return requireNonNull(fields.get(name)).asText();
  }
}
