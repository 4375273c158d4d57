package io.baton.node.routing;

import io.baton.cluster.membership.Member;
import io.baton.cluster.membership.Topology;
import io.baton.protocol.KeySlot;
import io.baton.store.Keyspace;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The slots whose keys a replica of Valkey has without their being its shard's. Valkey replicates
 * an unfinished import as plain writes, where Baton stages one out of sight.
 */
public final class ForeignSlots {
  private final @Nullable Topology topology;

  /** A standalone node has no topology, and no such slots. */
  public ForeignSlots(@Nullable Topology topology) {
    this.topology = topology;
  }

  public boolean contains(int slot) {
    if (topology == null || !followsValkey(topology)) {
      return false;
    }
    Member owner = topology.owner(slot);
    return owner != null
        && !topology.shardOf(owner).equals(topology.shardOf(topology.myself()))
        && !topology.openSlots().isImporting(slot);
  }

  public long countKeys(Keyspace keyspace) {
    return topology == null || !followsValkey(topology)
        ? 0
        : IntStream.range(0, KeySlot.COUNT)
            .filter(slot -> keyspace.size(slot) > 0 && contains(slot))
            .mapToLong(keyspace::size)
            .sum();
  }

  private static boolean followsValkey(Topology topology) {
    return !topology.primaryOf(topology.myself()).isBaton();
  }
}
