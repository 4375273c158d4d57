package io.baton.cli.cluster;

import static java.util.stream.Collectors.joining;

import io.baton.controller.model.Comparison;
import io.baton.controller.model.ControllerGroup;
import io.baton.controller.model.Event;
import io.baton.controller.model.GroupList;
import io.baton.controller.model.OpenMove;
import io.baton.controller.model.Status;
import io.baton.doctor.Finding;
import io.baton.doctor.Variants;
import io.baton.protocol.ByteSizes;
import io.baton.protocol.SlotSet;
import io.baton.runtime.Endpoint;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** The state of the cluster and of the controller, for people. */
final class StatusText {
  private static final int ID_DIGITS = 8;
  private static final int MAX_RANGES_SHOWN = 4;

  private StatusText() {}

  static String of(Status status, List<Finding> findings, ControllerGroup group) {
    var text = new StringBuilder();
    if (!status.shards().isEmpty()) {
      text.append(nodes(status)).append('\n');
    }
    findings.forEach(finding -> text.append(FindingText.of(finding)));
    if (findings.isEmpty()) {
      text.append(problems(status.problems()));
    }
    if (status.problems().isEmpty()
        && findings.stream().noneMatch(finding -> finding.severity() == Finding.Severity.OUTAGE)) {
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

  private static String problems(List<String> problems) {
    return problems.stream().map(problem -> "Problem: " + problem + ".\n").collect(joining());
  }

  private static String memory(Status.Node node) {
    return ByteSizes.format(node.usedBytes())
        + (node.maxBytes() == 0 ? "" : " of " + ByteSizes.format(node.maxBytes()));
  }

  static String events(List<Event> events) {
    var table = new TextTable("TIME", "EVENT", "WHAT HAPPENED");
    for (Event event : events) {
      table.row(
          Instant.ofEpochMilli(event.millis()).truncatedTo(ChronoUnit.SECONDS),
          event.kind().name().toLowerCase(Locale.ROOT).replace('_', ' '),
          printable(event.text()));
    }
    return events.isEmpty() ? "Nothing has happened yet.\n" : table.toString();
  }

  static String comparison(String heading, Comparison comparison) {
    var table = new TextTable(heading, "NODES", "VALUE");
    for (Variants item : comparison.items()) {
      for (Variants.Variant variant : item.values()) {
        table.row(
            printable(item.name()),
            item.values().size() == 1
                ? "all"
                : variant.nodes().stream().map(Endpoint::toString).collect(joining(", ")),
            variant.value() == null ? "(absent)" : printable(variant.value()));
      }
    }
    return table + problems(comparison.problems());
  }

  private static String printable(String text) {
    return text.replaceAll("\\p{Cntrl}", "?");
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
            node.formerPrimary() ? "former primary" : node.role().name().toLowerCase(Locale.ROOT),
            node.health().name().toLowerCase(Locale.ROOT) + (node.drained() ? ", drained" : ""),
            answers ? node.keys() : "",
            answers ? memory(node) : "",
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
