package io.baton.node.routing;

import io.baton.node.call.Call;
import io.baton.node.call.Demand;
import io.baton.node.client.Connection;
import io.baton.node.config.Directives;
import io.baton.node.data.Dataset;
import io.baton.node.data.Evictor;
import io.baton.node.data.Holds;
import io.baton.node.data.Holds.Hold;
import io.baton.node.data.Propagation;
import io.baton.node.role.Role;
import io.baton.node.routing.Route.Redirect;
import io.baton.node.routing.Route.Refuse;
import io.baton.node.routing.Route.Run;
import io.baton.node.stream.ReplicationStream;
import io.baton.protocol.resp.ErrorCode;
import org.jspecify.annotations.Nullable;

/** Decides for every command whether it runs, waits or is sent elsewhere. */
public final class Router {
  public static final Refuse STALE =
      new Refuse(
          ErrorCode.MASTERDOWN,
          "Link with MASTER is down and replica-serve-stale-data is set to 'no'.");
  private final Dataset dataset;
  private final ReplicationStream stream;
  private final Role role;
  private final Pause pause;
  private final MovingKeys movingKeys;
  private final Placement placement;
  private final WriteCheck writeCheck;

  public Router(
      Dataset dataset,
      ReplicationStream stream,
      Role role,
      Pause pause,
      MovingKeys movingKeys,
      Placement placement,
      WriteCheck writeCheck) {
    this.dataset = dataset;
    this.stream = stream;
    this.role = role;
    this.pause = pause;
    this.movingKeys = movingKeys;
    this.placement = placement;
    this.writeCheck = writeCheck;
  }

  public Route route(Call call, Demand demand) {
    Route lack = checkData(demand);
    if (lack != Run.HERE && !placement.forwards(call, demand)) {
      return lack;
    }
    Hold hold = holdFor(call, demand);
    if (hold != null) {
      Holds.Refusal refusal = hold.refusal();
      return refusal == null ? new Route.Wait(hold) : new Refuse(refusal.code(), refusal.detail());
    }
    Route route = placement.route(call, demand);
    if (route instanceof Redirect || route instanceof Route.Forward) {
      role.countRedirect();
    }
    return route == Run.HERE ? writeCheck.check(demand) : route;
  }

  /**
   * Like {@link #route}, for a call that directly follows a plain one of the same command and
   * client which ran here. That cannot have changed the node's state or role, so only the slot and
   * the memory are looked at.
   */
  public Route routeRepeated(Call call, Demand demand) {
    boolean usual =
        dataset.holds().isEmpty() && !movingKeys.anyIsMigrating() && placement.isOwn(demand);
    return usual ? writeCheck.checkMemory(demand) : route(call, demand);
  }

  /** Whether this many more bytes of a write that is arriving may come. Evicts for those before. */
  public boolean makesRoomFor(long bytes) {
    Evictor evictor = writeCheck.evictor();
    return evictor.couldMakeRoomFor(bytes) && evictor.makeRoom();
  }

  /** Whether this is a replica without a link, whose data is not to be read. */
  public boolean isStale() {
    return writeCheck.isStale();
  }

  /** Whether a route says that the call's keys are not all this node's. */
  public static boolean isElsewhere(Route route) {
    return route instanceof Redirect
        || route.equals(SlotRouter.UNSERVED)
        || route.equals(SlotRouter.CROSS_SLOT);
  }

  /** Keys that move one by one have no common owner, even within a slot. */
  public boolean mayBeMigrating(int slot) {
    return movingKeys.anyIsMigrating() || placement.isOpen(slot);
  }

  private Route checkData(Demand demand) {
    if ((demand.needsData() && dataset.isLoading()) || (demand.usesData() && stream.isEmptied())) {
      return new Refuse(
          ErrorCode.LOADING,
          (writeCheck.settings().get(Directives.EXTENDED_REDIS_COMPATIBILITY) ? "Redis" : "Baton")
              + " is loading the dataset in memory");
    }
    return demand.usesData() && stream.isIncomplete()
        ? new Refuse(
            ErrorCode.MASTERDOWN,
            "This replica could not finish a transaction, and waits for a full sync")
        : Run.HERE;
  }

  private @Nullable Hold holdFor(Call call, Demand demand) {
    Hold hold = pause.holdFor(Connection.of(call), demand);
    if (hold != null) {
      return hold;
    }
    if (demand.needsData()) {
      role.lease().checkIfTimeHasPassed();
    }
    int slot = demand.mayWriteAnywhere() ? Propagation.ALL_SLOTS : demand.slot();
    // In a cluster, messages go by the bus and leave the replication stream alone.
    boolean replicates = dataset.hasSlots() ? demand.mayWrite() : demand.mayReplicate();
    hold = dataset.holds().find(slot, replicates);
    if (hold == null && slot == Propagation.ALL_SLOTS && call.is(0, "SCAN")) {
      // Whoever scans a cluster would take the slots of a handover for empty, and not come back.
      hold = dataset.holds().findAnyOnReads();
    }
    if (hold == null && slot == Propagation.ALL_SLOTS && demand.usesData()) {
      hold = role.lease().holdOnAllReads();
    }
    if (hold == null && demand.mayWrite() && movingKeys.anyIsMigrating()) {
      hold = movingKeys.holdFor(call, demand);
    }
    return hold == null ? placement.holdFor(call, demand) : hold;
  }
}
