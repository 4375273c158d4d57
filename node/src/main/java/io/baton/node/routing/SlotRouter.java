package io.baton.node.routing;

import static io.baton.node.config.Directives.CLUSTER_ALLOW_READS_WHEN_DOWN;
import static io.baton.node.config.Directives.CLUSTER_REQUIRE_FULL_COVERAGE;

import io.baton.cluster.membership.Member;
import io.baton.cluster.membership.Topology;
import io.baton.cluster.model.OpenSlot;
import io.baton.node.call.Call;
import io.baton.node.call.Demand;
import io.baton.node.client.Connection;
import io.baton.node.config.Directives;
import io.baton.node.config.Settings;
import io.baton.node.data.Propagation;
import io.baton.node.move.Moves;
import io.baton.node.replication.Replication;
import io.baton.node.routing.Route.Redirect;
import io.baton.node.routing.Route.Refuse;
import io.baton.node.routing.Route.Run;
import io.baton.protocol.peer.Capability;
import io.baton.protocol.resp.ErrorCode;

/** Decides whether a cluster node serves a call's slot, and if not, who does. */
public final class SlotRouter implements Placement {
  static final Refuse UNSERVED = new Refuse(ErrorCode.CLUSTERDOWN, "Hash slot not served");
  static final Refuse CROSS_SLOT =
      new Refuse(ErrorCode.CROSSSLOT, "Keys in request don't hash to the same slot");

  private final Settings settings;
  private final Topology topology;
  private final Replication replication;
  private final Moves moves;
  private final MovingKeys movingKeys;

  public SlotRouter(
      Settings settings,
      Topology topology,
      Replication replication,
      Moves moves,
      MovingKeys movingKeys) {
    this.settings = settings;
    this.topology = topology;
    this.replication = replication;
    this.moves = moves;
    this.movingKeys = movingKeys;
  }

  @Override
  public Route route(Call call, Demand demand) {
    if (demand.slot() == Propagation.ALL_SLOTS || (!demand.hasKeys() && endsRoaming(call))) {
      return Run.HERE;
    }
    Member owner = topology.owner(demand.slot());
    if (owner == null) {
      return UNSERVED;
    }
    if (demand.crossesSlots()) {
      return CROSS_SLOT;
    }
    if (!demand.hasKeys()
        && !demand.mayWrite()
        && !settings.get(Directives.CLUSTER_ALLOW_PUBSUBSHARD_WHEN_DOWN)
        && !topology.isUp(settings.get(CLUSTER_REQUIRE_FULL_COVERAGE))) {
      return new Refuse(ErrorCode.CLUSTERDOWN, "The cluster is down");
    }
    if (!demand.hasKeys()
        && !demand.mayWrite()
        && owner.equals(topology.primaryOf(topology.myself()))) {
      // Every node of a shard serves its shard channels, even while the cluster is down.
      return Run.HERE;
    }
    if (!topology.isUp(settings.get(CLUSTER_REQUIRE_FULL_COVERAGE))) {
      if (!settings.get(CLUSTER_ALLOW_READS_WHEN_DOWN)) {
        return new Refuse(ErrorCode.CLUSTERDOWN, "The cluster is down");
      }
      if (demand.writes()) {
        return new Refuse(
            ErrorCode.CLUSTERDOWN, "The cluster is down and only accepts read commands");
      }
    }
    OpenSlot open = topology.openSlots().get(demand.slot());
    if (open != null && demand.hasKeys() && call.database().isWhole()) {
      // Tools that move keys one by one would leave these behind.
      return new Refuse(ErrorCode.TRYAGAIN, "The slot of this whole database is moving key by key");
    }
    if (owner.isMyself() || (readsCopy(call, demand) && hasCopyOf(demand.slot(), owner))) {
      Member target = open == null || open.isImporting() ? null : topology.member(open.peer());
      return target == null
          ? Run.HERE
          : movingKeys.routeMigrating(call, () -> redirect(ErrorCode.ASK, call, demand, target));
    }
    boolean imported =
        open != null && open.isImporting() && (!replication.isReplica() || readsCopy(call, demand));
    return imported
        ? movingKeys.routeImporting(call, () -> redirect(ErrorCode.MOVED, call, demand, owner))
        : redirect(ErrorCode.MOVED, call, demand, owner);
  }

  @Override
  public boolean isOwn(Demand demand) {
    return !demand.crossesSlots()
        && topology.slotsOf(topology.myself()).contains(demand.slot())
        && !isOpen(demand.slot());
  }

  @Override
  public boolean isOpen(int slot) {
    return topology.openSlots().get(slot) != null;
  }

  private Route redirect(ErrorCode code, Call call, Demand demand, Member to) {
    return new Redirect(
        code, demand.slot() + " " + ClientView.of(settings, Connection.of(call)).endpoint(to));
  }

  /** A relay keeps a shard channel here after its slot has left. */
  private static boolean endsRoaming(Call call) {
    return call.is(0, "SUNSUBSCRIBE") && Connection.of(call).has(Capability.RELAY);
  }

  private boolean readsCopy(Call call, Demand demand) {
    return !demand.writes()
        && Connection.of(call).readsFromReplica()
        && replication.hasPrimarysData();
  }

  /** The bus may tell a replica of a move before its stream does; the primary answers meanwhile. */
  private boolean hasCopyOf(int slot, Member owner) {
    return owner.id().equals(topology.myself().primaryId()) && !moves.hides(slot);
  }
}
