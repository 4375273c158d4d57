package io.baton.doctor;

import io.baton.doctor.Finding.Kind;
import io.baton.doctor.NodeFacts.ClusterFacts;
import io.baton.doctor.NodeFacts.StuckMove;
import io.baton.protocol.SlotSet;
import io.baton.remote.topology.NodeView;
import io.baton.remote.topology.ShardView;
import io.baton.remote.topology.TopologyView;
import io.baton.runtime.Endpoint;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Checks what is down or half done now, and what one more failure would take down. */
record Availability(Examination exam, TopologyView view, Consumer<Finding> findings) {
  void check() {
    uncoveredSlots();
    disagreement();
    stuckMoves();
    replicas();
    // A cluster that only its own machine can reach is for trying things out.
    if (!view.members().stream().allMatch(member -> host(member).equals("127.0.0.1"))) {
      hosts();
    }
  }

  private void uncoveredSlots() {
    SlotSet unowned = SlotSet.ALL.minus(view.served());
    String effect = needsFullCoverage() ? ", so the whole cluster refuses commands" : "";
    if (!unowned.isEmpty()) {
      add(
          Kind.UNCOVERED_SLOTS,
          "No node owns the slots " + brief(unowned) + effect + ".",
          "Send CLUSTER ADDSLOTSRANGE to a primary, or run: valkey-cli --cluster fix "
              + view.myself().address());
    }
    for (ShardView shard : exam.servingShards()) {
      if (shard.primary().failed()
          || (!shard.primary().isReachable() && exam.of(shard.primary()).isEmpty())) {
        add(
            Kind.UNCOVERED_SLOTS,
            "The slots %s belong to %s, which has failed%s."
                .formatted(
                    brief(shard.slots()),
                    shard.primary().address(),
                    shard.primary().failed() ? effect : ""),
            "Start that node, or send CLUSTER FAILOVER FORCE to one of its replicas.");
      }
    }
  }

  /** Changes take a moment to spread, so only a difference that is in both samples counts. */
  private void disagreement() {
    ClusterFacts reference = exam.of(view.myself()).map(NodeFacts::cluster).orElse(null);
    for (NodeFacts node : exam.nodes()) {
      ClusterFacts own = node.cluster();
      if (reference == null || own == null) {
        continue;
      }
      SlotSet disputed =
          disputed(reference.firstView(), own.firstView())
              .intersection(disputed(reference.view(), own.view()));
      if (!disputed.isEmpty()) {
        add(
            Kind.NODES_DISAGREE,
            "%s and %s name different owners for the slots %s."
                .formatted(view.myself().address(), node.address(), brief(disputed)),
            "Check that they reach each other's bus port (CLUSTER LINKS). If they do, send CLUSTER"
                + " BUMPEPOCH to the rightful owner.");
      }
    }
  }

  private static SlotSet disputed(TopologyView one, TopologyView other) {
    SlotSet agreed = SlotSet.ALL.minus(one.served().union(other.served()));
    for (NodeView member : one.members()) {
      SlotSet there = other.member(member.id()).map(NodeView::slots).orElse(SlotSet.EMPTY);
      agreed = agreed.union(member.slots().intersection(there));
    }
    return SlotSet.ALL.minus(agreed);
  }

  private void stuckMoves() {
    Set<String> told = new HashSet<>();
    for (NodeFacts node : exam.nodes()) {
      for (StuckMove move :
          node.cluster() == null ? List.<StuckMove>of() : node.cluster().stuckMoves()) {
        if (told.add(move.name() + move.slots())) {
          stuck(node.address(), move);
        }
      }
    }
  }

  private void stuck(Endpoint node, StuckMove move) {
    if (move.name().isEmpty()) {
      add(
          Kind.STUCK_MIGRATION,
          "Slot %s is %s on %s, and no key is moving.".formatted(move.slots(), move.state(), node),
          "Unless a tool is still at work, run: valkey-cli --cluster fix " + node);
    } else {
      add(
          Kind.STUCK_MIGRATION,
          "The move %s of the slots %s has been in the state %s on %s for longer than the node timeout."
              .formatted(move.name(), move.slots(), move.state(), node),
          "CLUSTER GETSLOTMIGRATIONS there tells what it waits for. CLUSTER CANCELSLOTMIGRATIONS on"
              + " its source stops it.");
    }
  }

  private void replicas() {
    List<ShardView> shards = exam.servingShards();
    List<ShardView> unprotected =
        shards.stream()
            .filter(shard -> exam.of(shard.primary()).isPresent())
            .filter(
                shard ->
                    shard.replicas().stream()
                        .allMatch(replica -> ineligibility(replica).isPresent()))
            .toList();
    for (ShardView shard : unprotected) {
      String reasons =
          shard.replicas().stream()
              .map(replica -> replica.address() + " " + ineligibility(replica).orElseThrow())
              .collect(Collectors.joining("; "));
      add(
          Kind.NO_ELECTABLE_REPLICA,
          "Nothing could replace %s: %s."
              .formatted(
                  shard.primary().address(), reasons.isEmpty() ? "it has no replica" : reasons),
          (reasons.isEmpty() ? "Start" : "Mend that, or start")
              + " another node and run: "
              + exam.remedy(
                  "baton cluster add-replica NODE " + shard.primary().address(),
                  "valkey-cli --cluster add-node NODE "
                      + shard.primary().address()
                      + " --cluster-slave"));
    }
    if (!unprotected.isEmpty() && shards.size() > 1 && needsFullCoverage()) {
      ShardView first = unprotected.getFirst();
      add(
          Kind.FULL_COVERAGE,
          "If %s fails, cluster-require-full-coverage stops all %d shards, and not only its %,d slots."
              .formatted(first.primary().address(), shards.size(), first.slots().size()),
          "Give every shard a replica, or on every node: CONFIG SET cluster-require-full-coverage"
              + " no");
    }
    if (shards.size() < 3 && unprotected.size() < shards.size()) {
      add(
          Kind.TOO_FEW_VOTERS,
          "With fewer than three primaries, no majority is left to elect a replica when one fails.",
          "Grow the cluster to three shards" + exam.remedy(": baton cluster add-shard NODE", "."));
    }
  }

  /** Why a replica would not be elected. */
  private Optional<String> ineligibility(NodeView replica) {
    NodeFacts facts = exam.of(replica).orElse(null);
    if (facts == null) {
      return Optional.of("does not answer");
    }
    if (facts.has("cluster-replica-no-failover", "yes")) {
      return Optional.of("has cluster-replica-no-failover yes");
    }
    // While its primary is down, a replica's link is down too.
    boolean primaryAnswers = exam.of(view.shardOf(replica).primary()).isPresent();
    return facts.info().isInSync() || !primaryAnswers
        ? Optional.empty()
        : Optional.of("is not in sync");
  }

  private void hosts() {
    List<ShardView> shards = exam.servingShards();
    for (ShardView shard : shards) {
      if (!shard.replicas().isEmpty()
          && shard.members().stream().map(Availability::host).distinct().count() == 1) {
        add(
            Kind.SHARD_ON_ONE_HOST,
            "%s and all its replicas run on one host.".formatted(shard.primary().address()),
            "Give it a replica on another host"
                + exam.remedy(
                    ": baton cluster add-replica NODE " + shard.primary().address(), "."));
      }
    }
    Map<String, List<ShardView>> byHost =
        shards.stream()
            .collect(
                Collectors.groupingBy(s -> host(s.primary()), TreeMap::new, Collectors.toList()));
    byHost.forEach(
        (host, here) -> {
          if (shards.size() >= 3 && 2 * here.size() >= shards.size()) {
            Endpoint primary = here.getFirst().primary().address();
            add(
                Kind.MAJORITY_ON_ONE_HOST,
                "%d of the %d primaries run on %s. Without that host, no majority is left to elect their replicas."
                    .formatted(here.size(), shards.size(), host),
                "Promote a replica on another host: "
                    + exam.remedy(
                        "baton cluster switchover " + primary, "send it CLUSTER FAILOVER."));
          }
        });
  }

  private boolean needsFullCoverage() {
    return exam.nodes().stream().anyMatch(node -> node.has("cluster-require-full-coverage", "yes"));
  }

  private static String host(NodeView member) {
    return member.address().host();
  }

  private static String brief(SlotSet slots) {
    return slots.ranges().size() <= 5
        ? slots.toString()
        : "%d and %,d more".formatted(slots.next(0), slots.size() - 1);
  }

  private void add(Kind kind, String evidence, String remedy) {
    findings.accept(new Finding(kind, evidence, remedy));
  }
}
