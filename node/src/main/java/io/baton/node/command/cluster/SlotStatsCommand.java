package io.baton.node.command.cluster;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.cluster.Cluster;
import io.baton.cluster.membership.Topology;
import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Replies;
import io.baton.node.config.Directives;
import io.baton.node.config.Settings;
import io.baton.node.data.Dataset;
import io.baton.node.stats.SlotStats;
import io.baton.protocol.KeySlot;
import io.baton.protocol.SlotSet;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntToLongFunction;

/** CLUSTER SLOT-STATS, which describes the slots of this node's shard. */
final class SlotStatsCommand {
  private record Metric(String name, IntToLongFunction ofSlot) {}

  private final Cluster cluster;

  private final Settings settings;
  private final List<Metric> all;

  SlotStatsCommand(Settings settings, Cluster cluster, Dataset dataset, SlotStats slotStats) {
    this.cluster = cluster;

    this.settings = settings;
    this.all =
        List.of(
            new Metric("key-count", slot -> dataset.bySlot().keyCount(slot)),
            new Metric("cpu-usec", slot -> slotStats.cpuMicros(slot)),
            new Metric("network-bytes-in", slot -> slotStats.bytesIn(slot)),
            new Metric("network-bytes-out", slot -> slotStats.bytesOut(slot)),
            new Metric("memory-bytes", slot -> dataset.bySlot().bytes(slot)));
  }

  void run(Call call) {
    if (call.is(2, "SLOTSRANGE") && call.count() == 5) {
      describe(served(range(call)), call.reply());
    } else if (call.is(2, "ORDERBY")) {
      describe(ordered(call), call.reply());
    } else {
      throw FormingCommands.unknownForm(call);
    }
  }

  /** What a slot holds is always shown, since moves are planned by it. */
  private List<Metric> metrics() {
    return settings.get(Directives.CLUSTER_SLOT_STATS_ENABLED)
        ? all
        : List.of(all.getFirst(), all.getLast());
  }

  private static SlotSet range(Call call) {
    String invalid = "ERR Invalid or out of range slot";
    int first = (int) call.integer(3, 0, KeySlot.COUNT - 1, invalid);
    int last = (int) call.integer(4, 0, KeySlot.COUNT - 1, invalid);
    if (first > last) {
      throw new CommandException(
          "ERR Start slot number " + first + " is greater than end slot number " + last);
    }
    return SlotSet.range(first, last);
  }

  /** Equal slots stay in the order of their numbers. */
  private List<Integer> ordered(Call call) {
    Metric metric =
        metrics().stream()
            .filter(candidate -> call.is(3, candidate.name))
            .findAny()
            .orElseThrow(() -> new CommandException("ERR Unrecognized sort metric for ORDERBY."));
    long limit = KeySlot.COUNT;
    boolean ascending = false;
    int limits = 0;
    int directions = 0;
    for (int at = 4; at < call.count(); at++) {
      if (call.is(at, "LIMIT") && at + 1 < call.count()) {
        String invalid = "ERR Limit has to lie in between 1 and 16384 (maximum number of slots).";
        limit = call.integer(++at, 1, KeySlot.COUNT, invalid);
        limits++;
      } else if (call.is(at, "ASC") || call.is(at, "DESC")) {
        ascending = call.is(at, "ASC");
        directions++;
      } else {
        throw CommandException.syntax();
      }
      if (limits > 1 || directions > 1) {
        throw new CommandException("ERR Multiple filters of the same type are disallowed.");
      }
    }
    Comparator<Integer> order = Comparator.comparingLong(metric.ofSlot::applyAsLong);
    return served(SlotSet.ALL).stream()
        .sorted(ascending ? order : order.reversed())
        .limit(limit)
        .toList();
  }

  private List<Integer> served(SlotSet among) {
    Topology topology = cluster.topology();
    List<Integer> slots = new ArrayList<>();
    topology.slotsOf(topology.primaryOf(topology.myself())).intersection(among).forEach(slots::add);
    return slots;
  }

  private void describe(List<Integer> slots, Replies reply) {
    List<Metric> metrics = metrics();
    List<byte[]> names = metrics.stream().map(metric -> metric.name.getBytes(US_ASCII)).toList();
    reply.array(slots.size());
    for (int slot : slots) {
      reply.array(2);
      reply.integer(slot);
      reply.map(metrics.size());
      for (int i = 0; i < metrics.size(); i++) {
        reply.bulk(names.get(i));
        reply.integer(metrics.get(i).ofSlot.applyAsLong(slot));
      }
    }
  }
}
