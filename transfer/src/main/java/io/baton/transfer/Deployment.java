package io.baton.transfer;

import static java.util.Objects.requireNonNull;

import io.baton.net.Access;
import io.baton.protocol.KeySlot;
import io.baton.protocol.SlotSet;
import io.baton.protocol.peer.InfoFields;
import io.baton.remote.blocking.RespClient;
import io.baton.remote.topology.SlotMap;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** A cluster that serves every slot, or a standalone server, and how to reach its nodes. */
record Deployment(Access access, SlotMap slots) {
  private static final Duration TIMEOUT = Duration.ofMinutes(1);

  boolean clustered() {
    return slots.isClustered();
  }

  List<SlotMap.Route> shards() {
    return slots.shards();
  }

  RespClient connect(Endpoint node) throws IOException {
    return RespClient.connect(node, TIMEOUT, access);
  }

  InfoFields info(Endpoint node, String section) throws IOException {
    try (RespClient client = connect(node)) {
      return client.fields("INFO", section);
    }
  }

  /** Asks one node. */
  static Deployment of(Endpoint node, Access access) throws IOException {
    SlotMap slots;
    try (RespClient client = RespClient.connect(node, TIMEOUT, access)) {
      slots =
          client.fields("INFO", "cluster").number("cluster_enabled") == 0
              ? SlotMap.standalone(node, List.of())
              : SlotMap.ofClusterSlots(client.require("CLUSTER", "SLOTS"), node);
    }
    int missing = KeySlot.COUNT - slots.served().size();
    if (missing > 0) {
      throw new IOException("in the cluster of " + node + ", " + missing + " slots have no owner");
    }
    return new Deployment(access, slots);
  }

  /** Asks again, at the first node that answers. */
  Deployment refreshed() throws IOException {
    IOException failure = null;
    for (Endpoint node : slots.nodes()) {
      try {
        return of(node, access);
      } catch (IOException e) {
        failure = e;
      }
    }
    throw requireNonNull(failure);
  }

  Endpoint primaryOf(int slot) {
    return requireNonNull(slots.primaryOf(slot));
  }

  /** How the slots are divided, whoever leads each shard. */
  List<SlotSet> division() {
    return shards().stream().map(SlotMap.Route::slots).toList();
  }

  /** The databases that have keys. */
  Set<Integer> databases() throws IOException {
    Set<Integer> databases = new TreeSet<>();
    for (SlotMap.Route shard : shards()) {
      info(shard.primary(), "keyspace").fields().keySet().stream()
          .filter(name -> name.matches("db[0-9]+"))
          .forEach(name -> databases.add(Integer.parseInt(name.substring(2))));
    }
    return databases;
  }

  Set<String> runIds() throws IOException {
    Set<String> ids = new HashSet<>();
    for (SlotMap.Route shard : shards()) {
      ids.add(info(shard.primary(), "server").text("run_id"));
    }
    return ids;
  }
}
