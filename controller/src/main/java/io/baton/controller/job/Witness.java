package io.baton.controller.job;

import io.baton.controller.model.Event;
import io.baton.controller.model.Event.Kind;
import io.baton.controller.model.Job;
import io.baton.controller.model.Measure;
import io.baton.controller.model.Plan;
import io.baton.controller.model.State;
import io.baton.controller.model.Step;
import io.baton.protocol.ByteSizes;
import io.baton.protocol.SlotSet;
import io.baton.protocol.peer.InfoFields;
import io.baton.protocol.peer.Promotion;
import io.baton.remote.topology.NodeRef;
import io.baton.remote.topology.NodeView;
import io.baton.remote.topology.ShardView;
import io.baton.remote.topology.TopologyView;
import io.baton.runtime.Endpoint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Turns looks at one cluster or group into events. What is down and what has failed over is held
 * against the record, so a new leader tells what it missed, and repeats nothing.
 */
final class Witness {
  private final String group;
  private final Map<NodeRef, InfoFields> lastAnswers = new HashMap<>();

  /** What each address last said as a primary. */
  private final Map<Endpoint, InfoFields> lastAsPrimary = new HashMap<>();

  private @Nullable Look previous;
  private long beforePreviousMillis;

  /**
   * @param view null for a group, or if no node answers
   * @param silent why the other nodes did not answer
   */
  record Look(
      long millis,
      @Nullable TopologyView view,
      Map<NodeRef, InfoFields> answers,
      Map<NodeRef, String> silent) {
    /** Nodes speak of each other by address. */
    Endpoint nameOf(Endpoint address) {
      List<NodeView> members = view == null ? List.of() : view.members();
      return members.stream()
          .filter(member -> member.isAt(address))
          .map(NodeView::address)
          .findFirst()
          .orElse(address);
    }
  }

  Witness(String group) {
    this.group = group;
  }

  List<Event> tell(Look look, State state, List<Event> history) {
    List<Event> events = new ArrayList<>();
    // Jobs tell their own doings, which a look may show a moment late.
    List<Plan> recent =
        state.jobs().stream()
            .filter(job -> job.isOpen() || job.endedMillis() >= beforePreviousMillis)
            .map(Job::plan)
            .toList();
    look.silent.forEach(
        (node, cause) -> {
          if (previous != null
              && previous.silent.containsKey(node)
              && !state.drained().contains(node.id())
              && downSince(node, history).isEmpty()) {
            events.add(
                new Event(
                    previous.millis,
                    group,
                    Kind.NODE_FAILED,
                    node.address().toString(),
                    cause + "."));
          }
        });
    look.answers.forEach(
        (node, info) -> {
          Promotion.of(info)
              .filter(promotion -> isNews(node, promotion, history, recent))
              .ifPresent(promotion -> events.add(promoted(node, promotion, info, look)));
          boolean planned =
              state.drained().contains(node.id())
                  || recent.stream()
                      .anyMatch(plan -> plan.steps().contains(new Step.Mark(node, false)));
          returned(node, info, look.millis, history, planned).ifPresent(events::add);
        });
    if (previous != null
        && previous.view != null
        && look.view != null
        && recent.stream().noneMatch(plan -> plan.movesSlots() || plan.has(Step.Assign.class))) {
      events.addAll(moves(previous.view, look.view, look.millis));
    }
    remember(look);
    return events;
  }

  private void remember(Look look) {
    lastAnswers.keySet().retainAll(look.silent.keySet());
    lastAnswers.putAll(look.answers);
    lastAsPrimary
        .keySet()
        .retainAll(lastAnswers.keySet().stream().map(NodeRef::address).collect(Collectors.toSet()));
    look.answers.forEach(
        (node, info) -> {
          if (info.isPrimary()) {
            lastAsPrimary.put(node.address(), info);
          }
        });
    beforePreviousMillis = previous == null ? 0 : previous.millis;
    previous = look;
  }

  private static Optional<Event> downSince(NodeRef node, List<Event> history) {
    String subject = node.address().toString();
    return history.reversed().stream()
        .filter(
            event ->
                (event.kind() == Kind.NODE_FAILED || event.kind() == Kind.NODE_RETURNED)
                    && event.subject().equals(subject))
        .findFirst()
        .filter(event -> event.kind() == Kind.NODE_FAILED);
  }

  private Optional<Event> returned(
      NodeRef node, InfoFields info, long millis, List<Event> history, boolean planned) {
    String role = info.isPrimary() ? "a primary" : "a replica";
    return downSince(node, history)
        .map(
            failure ->
                "%s answers again after %s, as %s."
                    .formatted(node, seconds(millis - failure.millis()), role))
        .or(
            () ->
                Optional.of(node + " has restarted, and is " + role + ".")
                    .filter(_ -> !planned && hasRestarted(lastAnswers.get(node), info)))
        .map(text -> new Event(millis, group, Kind.NODE_RETURNED, node.address().toString(), text));
  }

  private static boolean hasRestarted(@Nullable InfoFields before, InfoFields now) {
    return before != null && !before.text("run_id").equals(now.text("run_id"));
  }

  private boolean isNews(
      NodeRef node, Promotion promotion, List<Event> history, List<Plan> recent) {
    InfoFields before = lastAnswers.get(node);
    if (before != null && Promotion.of(before).equals(Optional.of(promotion))) {
      return false;
    } else if (promotion.cause() == Promotion.Cause.PLANNED) {
      return before != null
          && recent.stream().noneMatch(plan -> plan.steps().contains(new Step.Promote(node)));
    }
    return history.stream()
        .noneMatch(event -> event.kind() == Kind.FAILOVER && event.millis() == promotion.millis());
  }

  private Event promoted(NodeRef node, Promotion promotion, InfoFields info, Look look) {
    String subject = node.address().toString();
    Endpoint former = look.nameOf(promotion.former());
    return switch (promotion.cause()) {
      case PLANNED ->
          new Event(
              promotion.millis(),
              group,
              Kind.SWITCHOVER,
              subject,
              "%s handed over to %s without a job. No write was lost.".formatted(former, node));
      case FAILURE ->
          new Event(
              promotion.millis(),
              group,
              Kind.FAILOVER,
              subject,
              "%s replaced %s, which %s, after %s without it. %s"
                  .formatted(
                      node,
                      former,
                      fate(former, look),
                      seconds(promotion.silenceMillis()),
                      loss(promotion, former, info)));
      case FORCED ->
          new Event(
              promotion.millis(),
              group,
              Kind.FAILOVER,
              subject,
              "%s replaced %s on an operator's order. %s"
                  .formatted(node, former, loss(promotion, former, info)));
    };
  }

  private String fate(Endpoint former, Look look) {
    return look.answers.entrySet().stream()
        .filter(answer -> answer.getKey().address().equals(former))
        .findFirst()
        .map(
            answer ->
                hasRestarted(lastAsPrimary.get(former), answer.getValue())
                    ? "had restarted"
                    : "had been out of reach")
        .orElse("had stopped answering");
  }

  /** Offsets compare only within one stream. */
  private String loss(Promotion promotion, Endpoint from, InfoFields successor) {
    if (promotion.lossless()) {
      return "No acknowledged write was lost.";
    }
    InfoFields former = lastAsPrimary.get(from);
    long lacking =
        former != null && former.text("master_replid").equals(successor.text("master_replid2"))
            ? former.number("master_repl_offset") - promotion.offset()
            : 0;
    return lacking > 0
        ? "At least %s of the former primary's stream had not reached it, and any writes in that are lost."
            .formatted(ByteSizes.format(lacking))
        : "Writes that had not reached it by then are lost, if there were any.";
  }

  private List<Event> moves(TopologyView before, TopologyView now, long millis) {
    List<Event> events = new ArrayList<>();
    for (ShardView to : now.shards()) {
      SlotSet gained =
          to.slots().minus(before.shard(to.id()).map(ShardView::slots).orElse(SlotSet.EMPTY));
      for (ShardView from : gained.isEmpty() ? List.<ShardView>of() : before.shards()) {
        int moved = gained.intersection(from.slots()).size();
        if (moved > 0
            && from.members().stream().noneMatch(member -> member.id().equals(to.primary().id()))) {
          events.add(
              new Event(
                  millis,
                  group,
                  Kind.MOVE,
                  from.primary() + " " + to.primary(),
                  "%s moved from %s to %s without a job."
                      .formatted(
                          moved == 1 ? "1 slot" : Measure.SLOTS.format(moved),
                          from.primary(),
                          to.primary())));
        }
      }
    }
    return events;
  }

  private static String seconds(long millis) {
    return String.format(Locale.ROOT, "%.1f s", millis / 1e3);
  }
}
