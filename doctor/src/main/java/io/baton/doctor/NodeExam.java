package io.baton.doctor;

import static java.util.Objects.requireNonNull;

import io.baton.doctor.NodeFacts.ClusterFacts;
import io.baton.protocol.SlotSet;
import io.baton.protocol.peer.GroupStatus;
import io.baton.protocol.peer.InfoFields;
import io.baton.protocol.peer.NodeSettings;
import io.baton.protocol.peer.NodeUsers;
import io.baton.protocol.resp.Reply;
import io.baton.remote.blocking.Connector;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Asks one node all that the checks need. */
final class NodeExam {
  static final Duration TIMEOUT = Duration.ofSeconds(3);

  private static final Duration BETWEEN_SAMPLES = Duration.ofMillis(250);
  private static final int FULLEST_SLOTS = 3;
  private static final int SLOTS_PER_BATCH = 1024;
  private static final String TAG_SAMPLE_KEYS = "200";

  private final RespClient node;
  private final Endpoint address;
  private final Consumer<String> notes;

  private NodeExam(RespClient node, Endpoint address, Consumer<String> notes) {
    this.node = node;
    this.address = address;
    this.notes = notes;
  }

  static NodeFacts of(
      Endpoint address, Connector connector, Duration scanTime, Consumer<String> notes)
      throws IOException, InterruptedException {
    try (RespClient node = RespClient.connect(address, TIMEOUT, connector)) {
      return new NodeExam(node, address, notes).run(scanTime, connector);
    }
  }

  private NodeFacts run(Duration scanTime, Connector connector)
      throws IOException, InterruptedException {
    InfoFields info = node.fields("INFO");
    Map<String, String> settings = settings();
    long timeout = Long.parseLong(settings.getOrDefault("cluster-node-timeout", "15000"));
    ClusterSample first =
        info.number("cluster_enabled") == 1 ? ClusterSample.at(node, timeout) : null;
    KeyFacts keys =
        NodeFacts.isBaton(info)
            ? KeyFacts.of(node.require("KEYSTATS"))
            : new PeerProbe(node, address, connector, info, notes).run(scanTime);
    NodeUsers users =
        node.call("ACL", "LIST") instanceof Reply.Aggregate list ? NodeUsers.of(list) : null;
    if (first == null) {
      GroupStatus group =
          NodeFacts.isBaton(info)
              ? GroupStatus.of(node.call("GROUP", "STATUS")).orElse(null)
              : null;
      return new NodeFacts(address, info, settings, users, keys, Map.of(), Map.of(), null, group);
    }
    Map<Integer, Long> slotKeys =
        fullestSlots(first.view().myself().slots(), NodeFacts.isBaton(info));
    Map<Integer, HashTag> tags = new HashMap<>();
    for (Map<Integer, Long> figures : List.of(slotKeys, keys.slotRates())) {
      for (int slot : top(figures).keySet()) {
        commonTag(slot).ifPresent(tag -> tags.put(slot, tag));
      }
    }
    Thread.sleep(BETWEEN_SAMPLES.minusNanos(System.nanoTime() - first.nanos()));
    ClusterFacts cluster =
        ClusterSample.at(node, timeout).since(first, info.number("uptime_in_seconds"));
    return new NodeFacts(address, info, settings, users, keys, slotKeys, tags, cluster, null);
  }

  private Map<String, String> settings() throws IOException {
    if (node.call("CONFIG", "GET", "*") instanceof Reply.Aggregate all) {
      return NodeSettings.of(all);
    }
    notes.accept(address + " does not show its settings.");
    return Map.of();
  }

  private Map<Integer, Long> fullestSlots(SlotSet slots, boolean isBaton) throws IOException {
    Map<Integer, Long> counts = new HashMap<>();
    if (isBaton && !slots.isEmpty()) {
      String[] ask = {"CLUSTER", "SLOT-STATS", "ORDERBY", "key-count", "LIMIT", "" + FULLEST_SLOTS};
      for (Reply row : node.require(ask).asList()) {
        Reply keys = requireNonNull(row.asList().getLast().asMap().get("key-count"));
        counts.put((int) row.asList().getFirst().asLong(), keys.asLong());
      }
      return counts;
    }
    int[] all = slots.toBitSet().stream().toArray();
    for (int from = 0; from < all.length; from += SLOTS_PER_BATCH) {
      int[] batch = Arrays.copyOfRange(all, from, Math.min(all.length, from + SLOTS_PER_BATCH));
      for (int slot : batch) {
        node.send("CLUSTER", "COUNTKEYSINSLOT", "" + slot);
      }
      for (int slot : batch) {
        counts.put(slot, node.receive().asLong());
      }
    }
    return top(counts);
  }

  private Optional<HashTag> commonTag(int slot) throws IOException {
    List<Reply> keys =
        node.require("CLUSTER", "GETKEYSINSLOT", "" + slot, TAG_SAMPLE_KEYS).asList();
    return HashTag.commonestOf(keys.stream().map(key -> new KeyRef(0, (Reply.Bulk) key)).toList());
  }

  private static Map<Integer, Long> top(Map<Integer, Long> figures) {
    return figures.entrySet().stream()
        .sorted(Map.Entry.<Integer, Long>comparingByValue().reversed())
        .limit(FULLEST_SLOTS)
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }
}
