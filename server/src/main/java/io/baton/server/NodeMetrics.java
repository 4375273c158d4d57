package io.baton.server;

import io.baton.cluster.membership.Topology;
import io.baton.cluster.wire.BusTraffic;
import io.baton.net.Metrics;
import io.baton.node.Node;
import io.baton.node.call.Command;
import io.baton.node.client.Connection;
import io.baton.node.config.Directives;
import io.baton.node.host.CertificateFacts;
import io.baton.node.replication.PrimaryLink;
import io.baton.node.replication.Replica;
import io.baton.node.stats.Stats;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.HdrHistogram.Histogram;

/** A node's figures for Prometheus. No label holds a key's name. */
final class NodeMetrics {
  private final Node node;
  private final Metrics metrics = Metrics.ofProcess();

  private NodeMetrics(Node node) {
    this.node = node;
  }

  static Metrics of(Node node) {
    var scrape = new NodeMetrics(node);
    scrape.metrics.gauge(
        "ready", "Whether the node is ready, as /ready says.", node.readiness().isReady() ? 1 : 0);
    scrape.commands();
    scrape.data();
    scrape.replication();
    scrape.certificates();
    if (node.isClustered()) {
      scrape.cluster();
    }
    return scrape.metrics;
  }

  private void commands() {
    for (Command command : node.commands().all()) {
      Histogram latencies = command.stats().latencies();
      String[] label = {"command", command.spec().name()};
      if (command.stats().calls() > 0) {
        metrics.counter("commands", "Commands that ran.", command.stats().calls(), label);
      }
      if (latencies != null) {
        metrics.durations("command_duration_seconds", "How long commands ran.", latencies, label);
      }
    }
    for (Stats.Counter counter : Stats.Counter.values()) {
      String name = counter.name().toLowerCase(Locale.ROOT);
      metrics.counter(
          name.replaceFirst("^total_", ""), "INFO's " + name + ".", node.stats().get(counter));
    }
    List<Connection> connections = node.connections().all();
    metrics
        .gauge("connections", "Open connections.", connections.size())
        .gauge(
            "waiting_connections",
            "Connections that are blocked or held.",
            (double) connections.stream().filter(Connection::isWaiting).count())
        .gauge(
            "forwarded_connections",
            "Connections whose commands are passed on to the primary.",
            (double) connections.stream().filter(client -> client.forwarded() != null).count())
        .durations(
            "hold_duration_seconds",
            "How long writes were held, as for a handover or a failover.",
            node.dataset().holds().durations());
  }

  private void data() {
    long keys = node.dataset().bySlot().keyCount();
    boolean failing = node.saver().lastSaveFailed() || node.appendOnlyFile().failure() != null;
    metrics
        .gauge("keys", "Keys in all databases.", (double) keys)
        .gauge(
            "memory_used_bytes",
            "Memory that data takes.",
            (double) node.dataset().memory().usedBytes())
        .gauge(
            "memory_reserved_bytes",
            "Memory taken from the system for data.",
            (double) node.dataset().store().reservedBytes())
        .gauge(
            "memory_limit_bytes",
            "maxmemory, or 0.",
            (double) node.settings().get(Directives.MAXMEMORY))
        .gauge("persistence_failing", "1 while saving or logging fails.", failing ? 1 : 0)
        .gauge(
            "writes_refused",
            "1 while a primary lacks the memory, disk or replicas to write.",
            node.refusesWrites() ? 1 : 0)
        .gauge(
            "last_save_timestamp_seconds",
            "When it last saved, or else started.",
            (double) node.saver().lastSaveSeconds())
        .gauge("unsaved_changes", "Changes since then.", (double) node.saver().unsavedChanges());
  }

  private void certificates() {
    Map<CertificateFacts.Use, Long> firstToExpire = new EnumMap<>(CertificateFacts.Use.class);
    node.certificates()
        .forEach(each -> firstToExpire.merge(each.use(), each.expiresMillis(), Math::min));
    firstToExpire.forEach(
        (use, millis) ->
            metrics.gauge(
                "certificate_expiry_timestamp_seconds",
                "When a certificate expires.",
                millis / 1e3,
                "use",
                use.name().toLowerCase(Locale.ROOT)));
  }

  private void replication() {
    PrimaryLink link = node.replication().primary();
    metrics.gauge("primary", "1 on a primary, 0 on a replica.", link == null ? 1 : 0);
    if (link != null) {
      metrics.gauge("replication_link_up", "1 while it follows its primary.", link.isUp() ? 1 : 0);
    }
    metrics.gauge("sync_mode", "1 while its shard is synchronous.", node.sync().isOn() ? 1 : 0);
    if (node.sync().isOn() && link == null) {
      metrics.gauge(
          "sync_replicas",
          "In-sync replicas. At 0, writes are on this node alone.",
          node.sync().inSyncReplicas());
    }
    // Replicas that announce no port may share an address.
    Map<String, Long> lags = new TreeMap<>();
    for (Replica replica : node.replication().replicas()) {
      long lag = node.replication().offset() - replica.ackedOffset();
      lags.merge(replica.endpoint().toString(), lag, Math::max);
    }
    lags.forEach(
        (replica, lag) ->
            metrics.gauge(
                "replication_lag_bytes",
                "Bytes that a replica has not acknowledged.",
                (double) lag,
                "replica",
                replica));
  }

  private void cluster() {
    Topology topology = node.cluster().topology();
    boolean up = topology.isUp(node.settings().get(Directives.CLUSTER_REQUIRE_FULL_COVERAGE));
    metrics
        .gauge("cluster_up", "1 while the cluster serves.", up ? 1 : 0)
        .gauge("slots", "Slots that this node owns.", topology.mySlots().size())
        .gauge(
            "unauthenticated_nodes",
            "Other members that are believed without a password or the bus secret.",
            node.cluster().unauthenticatedMembers())
        .gauge("open_moves", "Slot moves under way.", node.moves().openReports().size());
    BusTraffic traffic = node.cluster().traffic();
    Map.of("sent", traffic.sent(), "received", traffic.received()).forEach(this::bus);
  }

  private void bus(String direction, BusTraffic.Flow flow) {
    for (BusTraffic.Count count : flow.byType()) {
      String[] labels = {"direction", direction, "type", count.type()};
      metrics
          .counter("bus_bytes", "Bytes on the cluster bus.", count.bytes(), labels)
          .counter("bus_messages", "Messages on the cluster bus.", count.messages(), labels);
    }
  }
}
