package io.baton.node.routing;

import static io.baton.node.config.Directives.REPLICA_READ_ONLY;

import io.baton.node.call.Demand;
import io.baton.node.config.Directives;
import io.baton.node.config.Settings;
import io.baton.node.data.Evictor;
import io.baton.node.persistence.Persistence;
import io.baton.node.replication.PrimaryLink;
import io.baton.node.replication.Replication;
import io.baton.node.routing.Route.Refuse;
import io.baton.node.routing.Route.Run;
import io.baton.protocol.resp.ErrorCode;

/** Refuses the calls that a node serves but cannot keep: for its role, disk, replicas or memory. */
public record WriteCheck(
    Settings settings, Replication replication, Persistence persistence, Evictor evictor) {
  Route check(Demand demand) {
    Route route = demand.writes() ? checkWritable() : Run.HERE;
    if (route == Run.HERE && demand.needsFreshData() && isStale()) {
      return Router.STALE;
    }
    return route == Run.HERE ? checkMemory(demand) : route;
  }

  /** The error that a write to this primary would get now, or empty. */
  public String standingRefusal() {
    if (replication.isReplica()) {
      return "";
    } else if (checkWritable() instanceof Route.Rejection rejection) {
      return rejection.error();
    }
    return evictor.isFull() ? new Refuse(ErrorCode.OOM, evictor.refusal()).error() : "";
  }

  boolean isStale() {
    PrimaryLink primary = replication.primary();
    return primary != null && !primary.isUp() && !settings.get(Directives.REPLICA_SERVE_STALE_DATA);
  }

  Route checkMemory(Demand demand) {
    return !evictor.makeRoom() && demand.needsMemory()
        ? new Refuse(ErrorCode.OOM, evictor.refusal())
        : Run.HERE;
  }

  private Route checkWritable() {
    if (replication.isReplica()) {
      return settings.isClustered() || settings.get(REPLICA_READ_ONLY)
          ? new Refuse(ErrorCode.READONLY, "You can't write against a read only replica.")
          : Run.HERE;
    }
    String diskRefusal = persistence.writeRefusal();
    if (diskRefusal != null) {
      return new Refuse(ErrorCode.MISCONF, diskRefusal);
    }
    return replication.lacksGoodReplicas()
        ? new Refuse(ErrorCode.NOREPLICAS, Replication.TOO_FEW_REPLICAS)
        : Run.HERE;
  }
}
