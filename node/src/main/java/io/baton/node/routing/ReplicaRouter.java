package io.baton.node.routing;

import static io.baton.node.config.Directives.REDIRECT_ANNOUNCE_ADDRESS;
import static java.util.Objects.requireNonNull;

import io.baton.node.call.Call;
import io.baton.node.call.Demand;
import io.baton.node.client.Connection;
import io.baton.node.config.Settings;
import io.baton.node.data.Holds.Hold;
import io.baton.node.replication.Replication;
import io.baton.node.role.Group;
import io.baton.node.role.Switchovers;
import io.baton.node.routing.Route.Redirect;
import io.baton.node.routing.Route.Run;
import io.baton.protocol.peer.Capability;
import io.baton.protocol.resp.ErrorCode;
import io.baton.runtime.Endpoint;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decides which calls a standalone replica sends on to its primary. */
public record ReplicaRouter(
    Settings settings, Replication replication, Group group, Switchovers switchovers)
    implements Placement {
  /** They are of no use apart from the writes, also to a client that reads a replica. */
  private static final Set<String> WITH_THE_DATA =
      Set.of("script|load", "script|exists", "script|flush", "wait", "waitaof", "watch");

  /** Nobody is sent on until it is certain who leads. */
  @Override
  public @Nullable Hold holdFor(Call call, Demand demand) {
    boolean follows = replication.isReplica() && followsTheLead(call, demand);
    if (!follows && !concerns(call, demand)) {
      return null;
    }
    Hold waiting = group.holdWhileWaiting();
    return waiting == null && (follows || belongsOnPrimary(call, demand))
        ? switchovers.holdAsReplica()
        : waiting;
  }

  @Override
  public boolean forwards(Call call, Demand demand) {
    return group.successor() != null && followsTheLead(call, demand);
  }

  @Override
  public Route route(Call call, Demand demand) {
    if (forwards(call, demand)) {
      return new Route.Forward(requireNonNull(group.successor()));
    }
    if (!concerns(call, demand) || !belongsOnPrimary(call, demand)) {
      return Run.HERE;
    }
    Endpoint primary = requireNonNull(replication.primary()).endpoint();
    return new Redirect(
        ErrorCode.REDIRECT, settings.get(REDIRECT_ANNOUNCE_ADDRESS).orElse(primary).toString());
  }

  @Override
  public boolean isOwn(Demand demand) {
    return !replication.isReplica();
  }

  private boolean concerns(Call call, Demand demand) {
    return replication.isReplica() && (demand.usesData() || relaysMessage(call, demand));
  }

  /** What is published on a replica reaches none of the primary's subscribers. */
  private static boolean relaysMessage(Call call, Demand demand) {
    return demand.publishes() && Connection.of(call).has(Capability.RELAY);
  }

  /** Whether the client came for the primary, and would not find its successor by itself. */
  private static boolean followsTheLead(Call call, Demand demand) {
    Connection client = Connection.of(call);
    if (demand.nested()
        || client.has(Capability.REDIRECT)
        || client.isImporting()
        || !client.login().isTransferable()
        || !client.isThereForPrimary()) {
      return false;
    }
    boolean watches = client.forwarded() != null && client.forwarded().isWatching();
    return demand.mayWrite()
        || demand.publishes()
        || (demand.usesData() && (watches || !client.readsFromReplica()))
        || WITH_THE_DATA.contains(requireNonNull(call.command()).spec().name())
        || (watches && call.is(0, "EXEC"));
  }

  /** A script that was let in cannot be sent elsewhere halfway: its writes are refused instead. */
  private static boolean belongsOnPrimary(Call call, Demand demand) {
    Connection client = Connection.of(call);
    return client.has(Capability.REDIRECT)
        && !demand.nested()
        && (demand.writes() || relaysMessage(call, demand) || !client.readsFromReplica());
  }
}
