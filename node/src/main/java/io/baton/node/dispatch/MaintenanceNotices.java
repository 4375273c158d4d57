package io.baton.node.dispatch;

import static io.baton.node.config.Directives.REDIRECT_ANNOUNCE_ADDRESS;
import static java.util.Objects.requireNonNull;

import io.baton.cluster.Cluster;
import io.baton.cluster.membership.Member;
import io.baton.cluster.membership.Topology;
import io.baton.cluster.move.Move;
import io.baton.node.client.Connection;
import io.baton.node.client.Connections;
import io.baton.node.config.Settings;
import io.baton.node.host.Environment;
import io.baton.node.move.JobReport;
import io.baton.node.move.Moves;
import io.baton.node.routing.ClientView;
import io.baton.protocol.peer.Maintenance;
import io.baton.protocol.peer.Maintenance.Wish;
import io.baton.runtime.Endpoint;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tells the clients that have asked for it of switches, slot moves, and that they should leave. */
public final class MaintenanceNotices {
  private final Settings settings;
  private final Connections connections;
  private final Maintenance notices;
  private final @Nullable Cluster cluster;
  private final @Nullable Moves moves;

  /** Those that were told of a beginning, and so are owed its end. */
  private final Map<Move, List<Connection>> toldOfMove = new LinkedHashMap<>();

  private List<Connection> toldOfSwitch = List.of();

  public MaintenanceNotices(
      Settings settings,
      Environment environment,
      Connections connections,
      @Nullable Cluster cluster,
      @Nullable Moves moves) {
    this.settings = settings;
    this.connections = connections;
    this.notices = new Maintenance(environment.random());
    this.cluster = cluster;
    this.moves = moves;
  }

  /** Says that this node has begun to hold its clients for a replica, or has ceased to. */
  public void handingOver(boolean now) {
    if (now) {
      toldOfSwitch = listeners();
      toldOfSwitch.forEach(client -> client.push(notices.failingOver()));
    } else {
      toldOfSwitch.forEach(client -> client.push(notices.failedOver()));
      toldOfSwitch = List.of();
    }
  }

  /** For a client whose commands this node now passes on. */
  public void tellToMove(Connection client) {
    if (listens(client) && !client.labels().wasToldToMove) {
      notices
          .moving(client.labels().maintenance, settings.get(REDIRECT_ANNOUNCE_ADDRESS))
          .ifPresent(
              notice -> {
                client.labels().wasToldToMove = true;
                client.push(notice);
              });
    }
  }

  /** For a former primary that is about to stop. */
  public void tellAllToMove() {
    listeners().stream().filter(Connection::isThereForPrimary).forEach(this::tellToMove);
  }

  /** Notices that this node has begun or ended giving slots away. */
  public void reviewMoves() {
    if (moves == null || (!moves.hasOpenJob() && toldOfMove.isEmpty())) {
      return;
    }
    Topology topology = requireNonNull(cluster).topology();
    List<Move> open =
        moves.openReports().stream()
            .filter(report -> report.side() == Move.Side.SOURCE)
            .map(JobReport::move)
            .filter(move -> move.slots().intersects(topology.slotsOf(topology.myself())))
            .toList();
    for (Move move : List.copyOf(toldOfMove.keySet())) {
      if (!open.contains(move)) {
        requireNonNull(toldOfMove.remove(move))
            .forEach(client -> client.push(notices.slotsMigrated(outcome(move, topology, client))));
      }
    }
    open.stream().filter(move -> !toldOfMove.containsKey(move)).forEach(this::announce);
  }

  private void announce(Move move) {
    List<Connection> clients = listeners();
    toldOfMove.put(move, clients);
    clients.forEach(client -> client.push(notices.slotsMigrating(move.slots())));
  }

  private List<Maintenance.Handover> outcome(Move move, Topology topology, Connection client) {
    Member owner = topology.owner(move.slots().next(0));
    if (owner == null || !owner.id().equals(move.target())) {
      return List.of();
    }
    ClientView view = ClientView.of(settings, client);
    Endpoint target = view.endpoint(owner);
    // Without a host for either, the client finds out by MOVED.
    return target.host().matches("\\??")
        ? List.of()
        : List.of(new Maintenance.Handover(view.endpoint(topology.myself()), target, move.slots()));
  }

  private List<Connection> listeners() {
    return connections.all().stream().filter(MaintenanceNotices::listens).toList();
  }

  private static boolean listens(Connection client) {
    return client.labels().maintenance != Wish.NOTHING && client.session().replies().isResp3();
  }
}
