package io.baton.node.routing;

import static io.baton.node.config.Directives.CLUSTER_ALLOW_READS_WHEN_DOWN;
import static io.baton.node.config.Directives.CLUSTER_REQUIRE_FULL_COVERAGE;
import static io.baton.node.config.Directives.REDIRECT_ANNOUNCE_ADDRESS;
import static io.baton.node.config.Directives.REPLICA_READ_ONLY;
import static java.util.Objects.requireNonNull;

import io.baton.cluster.membership.Member;
import io.baton.cluster.membership.Topology;
import io.baton.cluster.model.OpenSlot;
import io.baton.node.Node;
import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Demand;
import io.baton.node.client.Connection;
import io.baton.node.data.Holds.Hold;
import io.baton.node.data.Propagation;
import io.baton.node.replication.Replication;
import io.baton.runtime.Endpoint;
import org.jspecify.annotations.Nullable;

/** Decides for every command whether it runs, waits or is sent elsewhere. */
public final class Router {
  private final Node node;
  private final MovingKeys movingKeys;

  public Router(Node node) {
    this.node = node;
    this.movingKeys = new MovingKeys(node);
  }

  /**
   * Returns the hold that the call must wait for, or null if it may run now.
   *
   * @throws CommandException to redirect or refuse it
   */
  public @Nullable Hold route(Call call, Demand demand) {
    if (demand.needsData && node.isLoading()) {
      throw new CommandException("LOADING Baton is loading the dataset in memory");
    }
    if (demand.usesData && node.replication().isHalfApplied()) {
      throw new CommandException(
          "MASTERDOWN This replica could not finish a transaction, and waits for a full sync");
    }
    Hold pause = node.connections().pause().holdFor(call.connection(), demand);
    if (pause != null) {
      return pause;
    }
    if (demand.needsData) {
      node.role().lease().checkIfTimeHasPassed();
    }
    int slot = demand.mayWriteAnywhere ? Propagation.ALL_SLOTS : demand.slot;
    // In a cluster, messages go by the bus and leave the replication stream alone.
    boolean replicates = node.isClustered() ? demand.mayWrite : demand.mayReplicate;
    Hold hold = node.dataset().holds().find(slot, replicates);
    if (hold == null && slot == Propagation.ALL_SLOTS && call.is(0, "SCAN")) {
      // Whoever scans a cluster would take the slots of a handover for empty, and not come back.
      hold = node.dataset().holds().findAnyOnReads();
    }
    if (hold == null && demand.mayWrite && !node.transfers().isIdle()) {
      hold = movingKeys.holdFor(call, demand);
    }
    boolean onStandaloneReplica =
        demand.usesData && !node.isClustered() && node.replication().isReplica();
    if (hold == null && onStandaloneReplica) {
      hold = holdForRole(call, demand);
    }
    if (hold != null) {
      String refusal = hold.refusal();
      if (refusal != null) {
        throw new CommandException(refusal);
      }
      return hold;
    }
    if (demand.slot != Propagation.ALL_SLOTS && node.isClustered()) {
      requireSlotHere(call, demand);
    }
    if (onStandaloneReplica && belongsOnPrimary(call, demand)) {
      node.role().countRedirect();
      Endpoint primary = requireNonNull(node.replication().primary()).endpoint();
      throw new CommandException(
          "REDIRECT " + node.settings().get(REDIRECT_ANNOUNCE_ADDRESS).orElse(primary));
    }
    if (demand.writes) {
      requireWritable();
    }
    if (!node.evictor().makeRoom() && demand.needsMemory) {
      throw new CommandException(node.evictor().refusal());
    }
    return null;
  }

  /** Nobody is redirected until it is certain who leads. */
  private @Nullable Hold holdForRole(Call call, Demand demand) {
    Hold waiting = node.group().holdWhileWaiting();
    return waiting == null && belongsOnPrimary(call, demand)
        ? node.switchovers().holdAsReplica()
        : waiting;
  }

  /** A script that was let in cannot be sent elsewhere halfway: its writes are refused instead. */
  private boolean belongsOnPrimary(Call call, Demand demand) {
    Connection client = call.connection();
    return client.labels().followsRedirects
        && !demand.nested
        && (demand.writes || !client.readsFromReplica());
  }

  private void requireSlotHere(Call call, Demand demand) {
    Topology topology = node.cluster().topology();
    Member owner = topology.owner(demand.slot);
    if (owner == null) {
      throw new CommandException("CLUSTERDOWN Hash slot not served");
    }
    if (demand.crossesSlots) {
      throw new CommandException("CROSSSLOT Keys in request don't hash to the same slot");
    }
    if (!demand.hasKeys
        && !demand.mayWrite
        && owner.equals(topology.primaryOf(topology.myself()))) {
      // Every node of a shard serves its shard channels, even while the cluster is down.
      return;
    }
    if (!topology.isUp(node.settings().get(CLUSTER_REQUIRE_FULL_COVERAGE))) {
      requireAllowedWhileDown(demand);
    }
    OpenSlot open = topology.openSlots().get(demand.slot);
    if (owner.isMyself() || (readsCopy(call, demand) && hasCopyOf(demand.slot, owner))) {
      if (open != null && !open.isImporting()) {
        movingKeys.requireNotYetMigrated(call, open);
      }
    } else if (open == null || !isImportedHere(call, demand, open)) {
      node.role().countRedirect();
      throw new CommandException(
          "MOVED "
              + demand.slot
              + " "
              + ClientView.of(node.settings(), call.connection()).endpoint(owner));
    }
  }

  private boolean isImportedHere(Call call, Demand demand, OpenSlot open) {
    return open.isImporting()
        && (!node.replication().isReplica() || readsCopy(call, demand))
        && movingKeys.admitsToImport(call);
  }

  private boolean readsCopy(Call call, Demand demand) {
    return !demand.writes
        && call.connection().readsFromReplica()
        && node.replication().hasPrimarysData();
  }

  private void requireAllowedWhileDown(Demand demand) {
    if (!node.settings().get(CLUSTER_ALLOW_READS_WHEN_DOWN)) {
      throw new CommandException("CLUSTERDOWN The cluster is down");
    }
    if (demand.writes) {
      throw new CommandException("CLUSTERDOWN The cluster is down and only accepts read commands");
    }
  }

  /** The bus may tell a replica of a move before its stream does; the primary answers meanwhile. */
  private boolean hasCopyOf(int slot, Member owner) {
    return owner.id().equals(node.cluster().topology().myself().primaryId())
        && !node.moves().hides(slot);
  }

  private void requireWritable() {
    if (node.replication().isReplica()) {
      if (node.isClustered() || node.settings().get(REPLICA_READ_ONLY)) {
        throw new CommandException("READONLY You can't write against a read only replica.");
      }
    } else if (node.saver().stopsWrites()) {
      throw new CommandException(
          "MISCONF The last save failed, so writes are refused until one succeeds"
              + " (stop-writes-on-bgsave-error). The log has the cause.");
    } else if (node.appendOnlyFile().obstacle() != null) {
      throw new CommandException(
          "MISCONF Errors writing to the AOF file: " + node.appendOnlyFile().obstacle());
    } else if (node.replication().lacksGoodReplicas()) {
      throw new CommandException(Replication.TOO_FEW_REPLICAS);
    }
  }
}
