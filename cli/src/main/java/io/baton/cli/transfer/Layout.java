package io.baton.cli.transfer;

import static java.util.Objects.requireNonNull;

import io.baton.net.Access;
import io.baton.net.RespClient;
import io.baton.protocol.KeySlot;
import io.baton.protocol.SlotSet;
import io.baton.protocol.peer.InfoFields;
import io.baton.protocol.resp.Reply;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The shards of a cluster, or a standalone server as one shard with every slot. */
record Layout(Access access, boolean clustered, List<Shard> shards, Set<Endpoint> nodes) {
  private static final Duration TIMEOUT = Duration.ofMinutes(1);

  record Shard(Endpoint primary, SlotSet slots) {}

  RespClient connect(Endpoint node) throws IOException {
    return RespClient.connect(node, TIMEOUT, access);
  }

  InfoFields info(Endpoint node, String section) throws IOException {
    try (RespClient client = connect(node)) {
      return InfoFields.parse(client.require("INFO", section).asText());
    }
  }

  /** Asks one node. */
  static Layout of(Endpoint node, Access access) throws IOException {
    var alone = new Layout(access, false, List.of(new Shard(node, SlotSet.ALL)), Set.of(node));
    if (alone.info(node, "cluster").number("cluster_enabled") == 0) {
      return alone;
    }
    Map<Endpoint, SlotSet> owned = new LinkedHashMap<>();
    Set<Endpoint> nodes = new LinkedHashSet<>();
    try (RespClient client = alone.connect(node)) {
      for (Reply row : client.require("CLUSTER", "SLOTS").asList()) {
        List<Reply> fields = row.asList();
        List<Endpoint> members = fields.stream().skip(2).map(m -> address(m, node)).toList();
        SlotSet range = SlotSet.range((int) fields.get(0).asLong(), (int) fields.get(1).asLong());
        owned.merge(members.getFirst(), range, SlotSet::union);
        nodes.addAll(members);
      }
    }
    int missing = KeySlot.COUNT - owned.values().stream().mapToInt(SlotSet::size).sum();
    if (missing > 0) {
      throw new IOException("in the cluster of " + node + ", " + missing + " slots have no owner");
    }
    List<Shard> shards =
        owned.entrySet().stream()
            .map(shard -> new Shard(shard.getKey(), shard.getValue()))
            .sorted(Comparator.comparingInt(shard -> shard.slots.next(0)))
            .toList();
    return new Layout(access, true, shards, nodes);
  }

  /** Asks again, at the first node that answers. */
  Layout refreshed() throws IOException {
    IOException failure = null;
    for (Endpoint node : nodes) {
      try {
        return of(node, access);
      } catch (IOException e) {
        failure = e;
      }
    }
    throw requireNonNull(failure);
  }

  Shard shardOf(int slot) {
    return shards.stream().filter(shard -> shard.slots.contains(slot)).findAny().orElseThrow();
  }

  /** How the slots are divided, whoever leads each shard. */
  List<SlotSet> division() {
    return shards.stream().map(Shard::slots).toList();
  }

  /** The databases that have keys. */
  Set<Integer> databases() throws IOException {
    Set<Integer> databases = new TreeSet<>();
    for (Shard shard : shards) {
      info(shard.primary, "keyspace").fields().keySet().stream()
          .filter(name -> name.matches("db[0-9]+"))
          .forEach(name -> databases.add(Integer.parseInt(name.substring(2))));
    }
    return databases;
  }

  Set<String> runIds() throws IOException {
    Set<String> ids = new HashSet<>();
    for (Shard shard : shards) {
      ids.add(info(shard.primary, "server").text("run_id"));
    }
    return ids;
  }

  /** A node that does not know an address leaves it out, and means the one that was asked. */
  private static Endpoint address(Reply member, Endpoint asked) {
    Reply host = member.asList().get(0);
    boolean unknown = host instanceof Reply.Nil || host.asText().isEmpty();
    return new Endpoint(
        unknown ? asked.host() : host.asText(), (int) member.asList().get(1).asLong());
  }
}
