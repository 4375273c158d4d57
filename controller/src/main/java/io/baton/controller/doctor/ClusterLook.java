package io.baton.controller.doctor;

import io.baton.controller.doctor.NodeFacts.ClusterFacts;
import io.baton.controller.doctor.NodeFacts.StuckMove;
import io.baton.controller.survey.View;
import io.baton.net.RespClient;
import io.baton.protocol.peer.InfoFields;
import io.baton.protocol.resp.Reply;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * One look at a node's part in its cluster. What lasts from one look to the next is no accident.
 */
record ClusterLook(View view, InfoFields info, Map<StuckMove, Long> progress, long nanos) {
  private static final Pattern OPEN_SLOT = Pattern.compile("\\[(\\d+)-([<>])-");

  /** For servers that count only messages: a heartbeat's fixed part, and each node it tells of. */
  private static final int HEADER_BYTES = 2256;

  private static final int RUMOUR_BYTES = 104;

  static ClusterLook at(RespClient node, Endpoint address, long nodeTimeoutMillis)
      throws IOException {
    String lines = node.require("CLUSTER", "NODES").asText();
    Map<StuckMove, Long> progress = new HashMap<>();
    for (MatchResult open : OPEN_SLOT.matcher(lines).results().toList()) {
      progress.put(
          new StuckMove("", open.group(1), open.group(2).equals(">") ? "migrating" : "importing"),
          node.require("CLUSTER", "COUNTKEYSINSLOT", open.group(1)).asLong());
    }
    if (node.call("CLUSTER", "GETSLOTMIGRATIONS") instanceof Reply.Aggregate jobs) {
      long now = node.require("TIME").asList().getFirst().asLong();
      for (Reply job : jobs.elements()) {
        Function<String, String> field =
            name -> job.asMap().getOrDefault(name, new Reply.Int(0)).asText();
        boolean open = !field.apply("state").matches("success|failed|cancelled");
        if (open
            && (now - Long.parseLong(field.apply("last_update_time"))) * 1000 > nodeTimeoutMillis) {
          progress.put(
              new StuckMove(field.apply("name"), field.apply("slot_ranges"), field.apply("state")),
              Long.parseLong(field.apply("copied_bytes")));
        }
      }
    }
    return new ClusterLook(
        View.parse(lines, Map.of(), address),
        InfoFields.parse(node.require("CLUSTER", "INFO").asText()),
        progress,
        System.nanoTime());
  }

  /** Heartbeats come in rounds, so they are averaged over the node's life. */
  ClusterFacts since(ClusterLook first, long uptimeSeconds) {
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
    long rumours = Math.max(3, view.members().size() / 10);
    return (sent("ping") + sent("pong")) * (HEADER_BYTES + rumours * RUMOUR_BYTES);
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
