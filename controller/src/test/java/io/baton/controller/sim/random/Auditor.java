package io.baton.controller.sim.random;

import io.baton.cluster.move.JobState;
import io.baton.node.sim.SimCluster;
import io.baton.node.sim.SimNode;
import io.baton.protocol.SlotSet;
import io.baton.runtime.Clock;
import io.baton.simulator.Answer;
import io.baton.simulator.SimClient;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Holds what clients are told against what the faults so far can excuse. */
final class Auditor implements Audit {
  private static final Pattern SAVED = Pattern.compile("Saved \\S+ in (\\d+) ms");

  private final Clock clock;
  private final boolean durable;
  private final Verdict verdict;
  private final Map<Key, KeyHistory> histories = new LinkedHashMap<>();
  private final Map<Integer, Custody> custodies = new LinkedHashMap<>();
  private final Set<SimNode> crashed = new HashSet<>();
  private final Set<SimNode> cutOff = new HashSet<>();
  private final Set<SimNode> failedToSave = new HashSet<>();
  private final Map<SimClient, SimNode> connections = new LinkedHashMap<>();

  /** Connections to a process that has died, whether or not their clients know it yet. */
  private final Set<SimClient> orphaned = new HashSet<>();

  private long disturbedMillis;

  Auditor(
      Clock clock, SimCluster cluster, Set<SimNode> persisting, boolean durable, Verdict verdict) {
    this.durable = durable;
    this.clock = clock;
    this.verdict = verdict;
    Key.ALL.forEach(key -> histories.put(key, new KeyHistory()));
    cluster
        .ownersSeenBy(cluster.primaries().getFirst())
        .forEach(
            (owner, slots) ->
                Key.SLOTS.stream().filter(slots::contains).forEach(slot -> watch(slot, owner)));
    for (SimNode node : cluster.primaries()) {
      node.readLog(line -> logged(node, line));
      node.readRecords(record -> recorded(node, persisting.contains(node), record));
    }
  }

  @Override
  public void sent(Operation operation) {
    if (!orphaned.contains(operation.connection)) {
      connections.put(operation.connection, operation.node);
      histories.get(operation.key).add(new KeyHistory.Sent(operation));
    }
  }

  @Override
  public void ended(Operation operation) {
    histories.get(operation.key).add(new KeyHistory.Ended(operation));
    if (operation.wasRefused() || operation.isUnanswered()) {
      if (!isExcused(operation.reply, operation.node)) {
        verdict.violated(Invariant.CLIENTS_SEE_ONLY_MOVED, operation.toString());
      }
    } else if (!custodies
        .get(operation.key.slot())
        .mayHaveServed(operation.node, operation.sentMillis)) {
      verdict.violated(Invariant.ONE_OWNER, "a node served a slot it had given away: " + operation);
    }
  }

  @Override
  public void crashed(SimNode node) {
    crashed.add(node);
    connections.forEach(
        (connection, peer) -> {
          if (peer.equals(node) && connection.wasEstablished() && orphaned.add(connection)) {
            histories
                .values()
                .forEach(
                    history ->
                        history.add(new KeyHistory.Orphaned(connection, clock.wallMillis())));
          }
        });
    custodies.values().forEach(custody -> custody.crashed(node));
  }

  @Override
  public void cutClientsOf(SimNode node) {
    cutOff.add(node);
  }

  @Override
  public void disturbedFor(long millis) {
    disturbedMillis += millis;
  }

  void checkHistories() {
    histories.values().forEach(history -> history.check(verdict, durable));
  }

  private boolean isExcused(String reply, SimNode node) {
    return switch (reply.split(" ", 2)[0]) {
      case "-MOVED" -> true;
      case "-CLUSTERDOWN" -> !crashed.isEmpty() || disturbedMillis >= RandomRun.NODE_TIMEOUT_MILLIS;
      case "-LOADING" -> crashed.contains(node);
      case "-MISCONF" -> failedToSave.contains(node);
      case Answer.CLOSED -> crashed.contains(node) || cutOff.contains(node);
      default -> false;
    };
  }

  private void watch(int slot, SimNode owner) {
    custodies.put(slot, new Custody(owner, floor -> mayLose(slot, floor)));
  }

  private void mayLose(int slot, long floorMillis) {
    // A reader does not wait for a failing disk, and so may have seen what a crash then takes.
    if (durable && failedToSave.isEmpty()) {
      return;
    }
    var loss = new KeyHistory.Loss(clock.wallMillis(), floorMillis);
    Key.in(SlotSet.of(slot)).forEach(key -> histories.get(key).add(loss));
  }

  private void logged(SimNode node, String line) {
    Matcher saved = SAVED.matcher(line);
    // A node with an append-only file does not load its data file.
    if (saved.matches() && !durable) {
      long beganAt = clock.wallMillis() - Long.parseLong(saved.group(1));
      custodies.values().forEach(custody -> custody.saved(node, beganAt));
    } else if (line.startsWith("Cannot save ./dump.rdb: java.io.IOException")
        || line.matches("Cannot (re)?write the append-only file.*")) {
      failedToSave.add(node);
    }
  }

  private void recorded(SimNode node, boolean persists, JobState record) {
    custodies.forEach(
        (slot, custody) -> {
          if (record.move().slots().contains(slot)) {
            custody.recorded(node, persists, record, clock.wallMillis());
          }
        });
  }
}
