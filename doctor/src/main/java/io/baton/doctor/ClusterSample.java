package io.baton.doctor;

import io.baton.doctor.NodeFacts.ClusterFacts;
import io.baton.doctor.NodeFacts.StuckMove;
import io.baton.protocol.peer.InfoFields;
import io.baton.protocol.resp.Reply;
import io.baton.remote.admin.SlotMove;
import io.baton.remote.blocking.RespClient;
import io.baton.remote.topology.NodeView;
import io.baton.remote.topology.TopologyView;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/** A sample of a node's cluster state. The doctor takes two, and reports only what is in both. */
record ClusterSample(
    TopologyView view, InfoFields info, Map<StuckMove, Long> progress, long nanos) {
  /** For servers that count only messages: a heartbeat's fixed part, and each node it tells of. */
  private static final int HEADER_BYTES = 2256;

  private static final int GOSSIP_ENTRY_BYTES = 104;

  static ClusterSample at(RespClient node, long nodeTimeoutMillis) throws IOException {
    TopologyView view = node.topology();
    Map<StuckMove, Long> progress = new HashMap<>();
    for (NodeView.OpenSlot open : view.myself().openSlots()) {
      progress.put(
          new StuckMove("", "" + open.slot(), open.importing() ? "importing" : "migrating"),
          node.require("CLUSTER", "COUNTKEYSINSLOT", "" + open.slot()).asLong());
    }
    if (node.call("CLUSTER", "GETSLOTMIGRATIONS") instanceof Reply.Aggregate jobs) {
      long now = node.require("TIME").asList().getFirst().asLong();
      for (Reply job : jobs.elements()) {
        Function<String, String> field =
            name -> job.asMap().getOrDefault(name, new Reply.Int(0)).asText();
        boolean open = !SlotMove.isFinal(field.apply("state"));
        if (open
            && (now - Long.parseLong(field.apply("last_update_time"))) * 1000 > nodeTimeoutMillis) {
          progress.put(
              new StuckMove(field.apply("name"), field.apply("slot_ranges"), field.apply("state")),
              Long.parseLong(field.apply("copied_bytes")));
        }
      }
    }
    return new ClusterSample(view, node.fields("CLUSTER", "INFO"), progress, System.nanoTime());
  }

  /** Heartbeats come in rounds, so they are averaged over the node's life. */
  ClusterFacts since(ClusterSample first, long uptimeSeconds) {
    List<StuckMove> stuck =
        progress.keySet().stream()
            .filter(move -> Objects.equals(progress.get(move), first.progress.get(move)))
            .toList();
    double seconds = (nanos - first.nanos) / 1e9;
    var bus =
        new Report.Bus(
            heartbeatBytes() / Math.max(1, uptimeSeconds),
            Math.round(Math.max(0, publishedBytes() - first.publishedBytes()) / seconds));
    return new ClusterFacts(first.view, view, stuck, bus);
  }

  private long heartbeatBytes() {
    if (countsBytes()) {
      return info.number("cluster_stats_bytes_sent") - publishedBytes();
    }
    long gossipEntries = Math.max(3, view.members().size() / 10);
    return (sent("ping") + sent("pong")) * (HEADER_BYTES + gossipEntries * GOSSIP_ENTRY_BYTES);
  }

  private long publishedBytes() {
    return countsBytes()
        ? info.number("cluster_stats_pubsub_bytes_sent")
        : (sent("publish") + sent("publishshard")) * HEADER_BYTES;
  }

  private boolean countsBytes() {
    return info.fields().containsKey("cluster_stats_pubsub_bytes_sent");
  }

  private long sent(String type) {
    return info.number("cluster_stats_messages_" + type + "_sent");
  }
}
