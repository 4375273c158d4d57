package io.baton.node.command.cluster;

import io.baton.cluster.Cluster;
import io.baton.cluster.link.LinkReport;
import io.baton.cluster.wire.BusTraffic;
import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Replies;
import io.baton.node.client.Connection;
import io.baton.node.client.Connection.Deferred;
import java.util.ArrayList;
import java.util.List;

/** What the bus has to show of itself, and CLUSTER SAVECONFIG. */
final class BusCommands {
  private final Cluster cluster;

  BusCommands(Cluster cluster) {
    this.cluster = cluster;
  }

  void links(Call call) {
    List<LinkReport> links = cluster.links();
    Replies reply = call.reply();
    reply.array(links.size());
    for (LinkReport link : links) {
      reply.map(6);
      reply.field("direction", link.dialled() ? "to" : "from");
      reply.field("node", link.peer().hex());
      reply.field("create-time", link.createdWallMillis());
      reply.field("events", link.unsentBytes() > 0 ? "rw" : "r");
      reply.field("send-buffer-allocated", link.unsentBytes());
      reply.field("send-buffer-used", link.unsentBytes());
    }
  }

  /** Only the caller waits for the disk. */
  void saveConfig(Call call) {
    if (!call.mayBlock()) {
      throw new CommandException(
          "ERR SAVECONFIG cannot wait for the disk in a transaction or script");
    }
    Deferred deferred = Connection.of(call).defer();
    cluster.save(() -> deferred.reply(Replies::ok));
  }

  /** The lines of CLUSTER INFO about traffic. */
  static String statistics(BusTraffic traffic) {
    List<String> lines = new ArrayList<>();
    describe(lines, traffic.sent(), "_sent:");
    describe(lines, traffic.received(), "_received:");
    lines.add("cluster_stats_pubsub_messages_dropped:" + traffic.droppedPublications());
    lines.add("total_cluster_links_buffer_limit_exceeded:" + traffic.overflowedLinks());
    return String.join("\r\n", lines);
  }

  private static void describe(List<String> lines, BusTraffic.Flow flow, String direction) {
    for (BusTraffic.Count count : flow.byType()) {
      lines.add("cluster_stats_messages_" + count.type() + direction + count.messages());
      lines.add("cluster_stats_bytes_" + count.type() + direction + count.bytes());
    }
    lines.add("cluster_stats_messages" + direction + flow.messages());
    lines.add("cluster_stats_bytes" + direction + flow.bytes());
    lines.add("cluster_stats_pubsub_bytes" + direction + flow.publishedBytes());
    lines.add("cluster_stats_compact_heartbeats" + direction + flow.compactHeartbeats());
  }
}
