package io.baton.controller.plan;

import io.baton.controller.model.OpenMove;
import io.baton.controller.model.Refusal;
import io.baton.controller.model.Step;
import io.baton.remote.topology.NodeView;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Plans the end of moves whose other shard is lost. The plan reserves no shard, since the job that
 * began those moves may still be running.
 */
final class Settlement {
  private final PlanDraft draft;

  Settlement(PlanDraft draft) {
    this.draft = draft;
  }

  void settle(String job) {
    Predicate<String> belongs = movesOf(job);
    draft.summarize("settle job " + job);
    Optional<NodeView> survivor = Optional.empty();
    boolean planned = false;
    for (NodeView member : draft.view.members()) {
      for (OpenMove move : draft.facts(member).moves()) {
        if (member.isPrimary() && belongs.test(move.name())) {
          Optional<NodeView> other = survivorAcross(move, member);
          if (other.isEmpty()) {
            keep(move, member);
            planned = true;
          }
          survivor = survivor.or(() -> other);
        }
      }
    }
    if (!planned) {
      throw survivor
          .map(
              node ->
                  Refusal.because(
                      "neither shard is lost, since %s answers; they settle the move by themselves"
                          + " once they can talk",
                      node))
          .orElseGet(
              () ->
                  Refusal.because(
                      "no node that answers has an open move of job %s; `baton cluster status`"
                          + " lists the open moves",
                      job));
    }
  }

  private Predicate<String> movesOf(String job) {
    return draft.state.jobs().stream()
        .filter(candidate -> job.equals(Long.toString(candidate.id())))
        .findAny()
        .<Predicate<String>>map(found -> name -> name.startsWith(found.plan().movePrefix()))
        .orElse(job::equals);
  }

  /** A node that answers in the shard at the move's other end. */
  private Optional<NodeView> survivorAcross(OpenMove move, NodeView from) {
    return Stream.of(move.source(), move.target())
        .flatMap(id -> draft.view.member(id).stream())
        .filter(end -> !end.shard().equals(from.shard()))
        .flatMap(end -> draft.view.shardOf(end).members().stream())
        .filter(member -> draft.facts(member).answers())
        .findFirst();
  }

  private void keep(OpenMove move, NodeView member) {
    draft.add(new Step.Keep(member.ref(), move.name()));
    draft.warn(
        "the other shard must never return: writes that only it took are lost. Remove it next, with"
            + " `baton cluster remove-shard --lost`");
  }
}
