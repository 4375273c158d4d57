package io.baton.transfer;

import static java.util.Objects.requireNonNull;

import io.baton.net.Access;
import io.baton.protocol.KeySlot;
import io.baton.protocol.peer.Capability;
import io.baton.protocol.peer.DatabaseLayout;
import io.baton.protocol.peer.InfoFields;
import io.baton.protocol.resp.Reply;
import io.baton.remote.blocking.RespClient;
import io.baton.remote.topology.SlotMap;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;

/**
 * A cluster that serves every slot, or a standalone server, and how to reach its nodes.
 *
 * @param only if there is one, the database that stands for database 0, while the others are out of
 *     reach
 */
record Deployment(Access access, SlotMap slots, DatabaseLayout layout, OptionalInt only) {

  private static final Duration TIMEOUT = Duration.ofMinutes(1);

  boolean clustered() {
    return slots.isClustered();
  }

  List<SlotMap.Route> shards() {
    return slots.shards();
  }

  RespClient connect(Endpoint node) throws IOException {
    RespClient client = RespClient.connect(node, TIMEOUT, access);
    if (layout.hasWhole()) {
      // If this is refused, so is SELECT of a whole database, which then says why.
      client.call("CLIENT", "CAPA", Capability.DATABASES.word());
    }
    return client;
  }

  Deployment narrowedTo(OptionalInt database) {
    return new Deployment(access, slots, layout, database);
  }

  /** The number by which the nodes know a database. */
  int numberOf(int database) throws IOException {
    if (only.isPresent() && database != 0) {
      throw new IOException(
          "--database takes a source that uses only database 0, and this one uses " + database);
    }
    return only.orElse(database);
  }

  /** Throws unless a node has this database. */
  void requireDatabase(int database, Endpoint node) throws IOException {
    int number = numberOf(database);
    try (RespClient probe = connect(node)) {
      if (number != 0 && probe.call("SELECT", "" + number) instanceof Reply.Failure(String error)) {
        throw new IOException(
            "there are keys for database "
                + number
                + ", which "
                + node
                + " does not have: "
                + error);
      }
    }
  }

  InfoFields info(Endpoint node, String section) throws IOException {
    try (RespClient client = connect(node)) {
      return client.fields("INFO", section);
    }
  }

  /** Asks one node. */
  static Deployment of(Endpoint node, Access access) throws IOException {
    SlotMap slots;
    InfoFields info;
    try (RespClient client = RespClient.connect(node, TIMEOUT, access)) {
      info = client.fields("INFO", "cluster");
      slots =
          info.number("cluster_enabled") == 0
              ? SlotMap.standalone(node, List.of())
              : SlotMap.ofClusterSlots(client.require("CLUSTER", "SLOTS"), node);
    }
    int missing = KeySlot.COUNT - slots.served().size();
    if (missing > 0) {
      throw new IOException("in the cluster of " + node + ", " + missing + " slots have no owner");
    }
    return new Deployment(access, slots, DatabaseLayout.of(info), OptionalInt.empty());
  }

  /** Asks again, at the first node that answers. */
  Deployment refreshed() throws IOException {
    IOException failure = null;
    for (Endpoint node : slots.nodes()) {
      try {
        return of(node, access).narrowedTo(only);
      } catch (IOException e) {
        failure = e;
      }
    }
    throw requireNonNull(failure);
  }

  Endpoint primaryOf(int slot) {
    return requireNonNull(slots.primaryOf(slot));
  }

  /** Whether each primary agrees on its slots, and has none open for a move key by key. */
  boolean isCalm() throws IOException {
    for (SlotMap.Route shard : clustered() ? shards() : List.<SlotMap.Route>of()) {
      try (RespClient client = connect(shard.primary())) {
        if (!client.topology().myself().servesExactly(shard.slots())) {
          return false;
        }
      }
    }
    return true;
  }

  /** The databases that have keys. */
  Set<Integer> databases() throws IOException {
    Set<Integer> databases = new TreeSet<>();
    for (SlotMap.Route shard : shards()) {
      databases.addAll(info(shard.primary(), "keyspace").databases());
    }
    if (only.isPresent()) {
      return databases.contains(only.getAsInt()) ? Set.of(0) : Set.of();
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
