package io.baton.node.command.server;

import io.baton.cluster.Cluster;
import io.baton.node.client.Acceptor;
import io.baton.node.client.Connection;
import io.baton.node.client.Connections;
import io.baton.node.dispatch.Blocking;
import io.baton.node.routing.Pause;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** INFO's section on clients. */
public record ClientsInfo(
    Connections connections,
    Acceptor acceptor,
    Blocking blocking,
    Pause pause,
    @Nullable Cluster cluster) {
  void clients(InfoText text) {
    List<Connection> all = connections.all();
    text.add("connected_clients", all.stream().filter(c -> c.stream() == null).count())
        .add("cluster_connections", cluster == null ? 0 : cluster.links().size())
        .add("maxclients", acceptor.capacity())
        .add(
            "client_recent_max_input_buffer",
            all.stream().mapToLong(Connection::inputBytes).max().orElse(0))
        .add(
            "client_recent_max_output_buffer",
            all.stream().mapToLong(c -> c.output().unsentBytes()).max().orElse(0))
        .add("blocked_clients", all.stream().filter(Connection::isWaiting).count())
        .add("forwarded_clients", all.stream().filter(c -> c.forwarded() != null).count())
        .add("tracking_clients", connections.tracking().clientCount())
        .add("pubsub_clients", all.stream().filter(Connection::isSubscriber).count())
        .add("watching_clients", connections.watches().clientCount())
        .add("clients_in_timeout_table", blocking.countWithTimeout())
        .add("total_watched_keys", connections.watches().keyCount())
        .add("total_blocking_keys", blocking.keyCount())
        .add("total_blocking_keys_on_nokey", blocking.keyCountAwaitingRemoval());

    String paused = pause.stopsEverything() ? "all" : "write";
    text.add("paused_reason", pause.isOn() ? "client_pause" : "none")
        .add("paused_actions", pause.isOn() ? paused : "none")
        .add("paused_timeout_milliseconds", pause.millisLeft());
  }
}
