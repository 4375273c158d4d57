package io.baton.cli.cluster;

import static java.util.stream.Collectors.joining;

import io.baton.controller.model.ControllerGroup;
import io.baton.controller.model.GroupList;
import io.baton.controller.model.OpenMove;
import io.baton.controller.model.Status;
import io.baton.protocol.ByteSizes;
import io.baton.protocol.SlotSet;
import java.util.Locale;
import java.util.stream.Collectors;

/** The state of the cluster and of the controller, for people. */
final class StatusText {
  private static final int ID_DIGITS = 8;
  private static final int MAX_RANGES_SHOWN = 4;

  private StatusText() {}

  static String of(Status status, ControllerGroup group) {
    var text = new StringBuilder();
    if (!status.shards().isEmpty()) {
      text.append(nodes(status)).append('\n');
    }
    status.problems().forEach(problem -> text.append("Problem: ").append(problem).append(".\n"));
    if (status.problems().isEmpty()) {
      text.append(
          status.standalone()
              ? "Every node is healthy.\n"
              : "Every slot is served, and every node is healthy.\n");
    }
    status
        .jobs()
        .forEach(
            job ->
                text.append("Job %d is %s: %s.\n".formatted(job.id(), job.state(), job.summary())));
    status.shards().stream()
        .flatMap(shard -> shard.nodes().stream())
        .forEach(node -> node.moves().forEach(move -> text.append(describe(node, move))));
    if (!status.standalone()) {
      text.append("Automatic rebalancing: ").append(status.autoRebalance()).append(".\n");
    }
    return text.append(controllers(group)).toString();
  }

  static String groups(GroupList all) {
    if (all.groups().isEmpty()) {
      return "There are no groups; adopt one with `baton cluster adopt NODE --name NAME`.\n";
    }
    var table = new TextTable("GROUP", "PRIMARY", "NODES", "PROBLEMS");
    for (GroupList.Group group : all.groups()) {
      table.row(
          group.name(),
          group.primary() == null ? "none" : group.primary(),
          group.nodes(),
          String.join("; ", group.problems()));
    }
    return table.toString();
  }

  static String controllers(ControllerGroup group) {
    String members =
        group.members().stream()
            .map(
                member ->
                    member.address() + (member.address().equals(group.leader()) ? " (leader)" : ""))
            .collect(joining(", "));
    return "Controller: "
        + members
        + (group.leader() == null ? "; it has no leader, and so refuses changes" : "")
        + ".\n";
  }

  private static TextTable nodes(Status status) {
    var table =
        new TextTable(
            "NODE", "ID", "ROLE", "STATE", "KEYS", "MEMORY", status.standalone() ? "" : "SLOTS");
    for (Status.ShardStatus shard : status.shards()) {
      for (Status.Node node : shard.nodes()) {
        boolean primary = node.role() == Status.Role.PRIMARY;
        boolean answers = node.health() != Status.Health.UNREACHABLE;
        table.row(
            (primary ? "" : "  ")
                + node.address()
                + (node.zone().isEmpty() ? "" : " in " + node.zone()),
            node.id().substring(0, ID_DIGITS),
            node.role().name().toLowerCase(Locale.ROOT),
            node.health().name().toLowerCase(Locale.ROOT) + (node.drained() ? ", drained" : ""),
            answers ? node.keys() : "",
            answers ? ByteSizes.format(node.usedBytes()) : "",
            primary && !status.standalone() ? slots(shard) : "");
      }
    }
    return table;
  }

  private static String slots(Status.ShardStatus shard) {
    SlotSet slots = shard.slots();
    int ranges = slots.ranges().size();
    String which =
        slots.isEmpty()
            ? ""
            : ranges > MAX_RANGES_SHOWN ? " in " + ranges + " ranges" : " (" + slots + ")";
    return slots.size()
        + which
        + shard.nodes().getFirst().wholeDatabases().stream()
            .map(whole -> ", database " + whole.database())
            .collect(Collectors.joining())
        + (shard.weight() == 1 ? "" : ", weight " + PlanText.weight(shard.weight()));
  }

  private static String describe(Status.Node node, OpenMove move) {
    return "The move %s is %s on %s%s.\n"
        .formatted(
            move.name(),
            move.state(),
            node.address(),
            move.message().isEmpty() ? "" : ": " + move.message());
  }
}
