package io.baton.controller.sentinel;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.baton.controller.model.State;
import io.baton.controller.sentinel.GroupView.Member;
import io.baton.controller.survey.ControllerSession;
import io.baton.controller.survey.GroupSurvey;
import io.baton.controller.survey.GroupSurvey.Report;
import io.baton.protocol.peer.InfoFields;
import io.baton.remote.topology.NodeRef;
import io.baton.runtime.Endpoint;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds one group's primary by asking its nodes, which needs no leader and no quorum. */
final class Lookout {
  /** A node that takes longer is shown as it was. */
  private static final long ANSWER_MILLIS = 250;

  /** In a switchover, all are replicas for a moment. */
  private static final int MAX_TRIES = 20;

  private static final long RETRY_MILLIS = 5;
  private static final long DEFAULT_TIMEOUT_MILLIS = 5000;

  private final ControllerSession session;
  private final String name;
  private final BiConsumer<String, String> publish;
  private final Map<NodeRef, InfoFields> lastInfo = new HashMap<>();
  private final Map<NodeRef, Long> silentSince = new HashMap<>();
  private final Set<NodeRef> unanswered = new HashSet<>();
  private @Nullable GroupView view;
  private CompletableFuture<?> looking = completedFuture(true);
  private @Nullable CompletableFuture<GroupView> next;

  Lookout(ControllerSession session, String name, BiConsumer<String, String> publish) {
    this.session = session;
    this.name = name;
    this.publish = publish;
  }

  /** The nodes are asked after this call, so that no client is sent to a former primary. */
  CompletableFuture<GroupView> look(State state) {
    CompletableFuture<GroupView> waiting = next;
    if (waiting != null) {
      return waiting;
    }
    var result = new CompletableFuture<GroupView>();
    next = result;
    CompletableFuture<?> earlier = looking;
    looking = result;
    var _ =
        earlier
            .handle((_, _) -> true)
            .thenCompose(
                _ -> {
                  next = null;
                  return survey(state, MAX_TRIES);
                })
            .thenApply(this::adopt)
            .whenComplete(
                (found, failure) -> {
                  var _ =
                      failure == null
                          ? result.complete(found)
                          : result.completeExceptionally(failure);
                });
    return result;
  }

  private CompletableFuture<GroupSurvey> survey(State state, int triesLeft) {
    return GroupSurvey.within(session, state, ANSWER_MILLIS, unanswered)
        .thenCompose(
            survey ->
                survey.leader().isEmpty()
                        && triesLeft > 1
                        && survey.members().size() == survey.reports().size()
                    ? session.sleep(RETRY_MILLIS).thenCompose(_ -> survey(state, triesLeft - 1))
                    : completedFuture(survey));
  }

  private GroupView adopt(GroupSurvey survey) {
    GroupView old = view;
    long timeoutMillis =
        survey.members().isEmpty()
            ? (old == null ? DEFAULT_TIMEOUT_MILLIS : old.timeoutMillis())
            : survey.failoverTimeoutMillis();
    Report primary = primaryIn(survey);
    List<Member> replicas =
        survey.reports().stream()
            .filter(report -> !report.equals(primary))
            .filter(report -> !survey.outsiders().contains(report) || survey.isInStep(report))
            .map(report -> describe(report, report.status() != null, timeoutMillis))
            .toList();
    boolean leads = survey.leader().filter(primary::equals).isPresent();
    var now =
        new GroupView(
            name,
            epochOf(survey, primary),
            timeoutMillis,
            describe(primary, leads, timeoutMillis),
            replicas);
    view = now;
    if (old != null) {
      now.eventsSince(old).forEach(event -> publish.accept(event.getKey(), event.getValue()));
    }
    return now;
  }

  private long epochOf(GroupSurvey survey, Report primary) {
    long known = view == null ? 0 : view.epoch();
    return survey
        .leader()
        .filter(primary::equals)
        .map(leader -> leader.said().epoch())
        .orElse(known);
  }

  /**
   * A leader that does not answer is the one that a member follows, or else the one known before.
   */
  private Report primaryIn(GroupSurvey survey) {
    GroupView old = view;
    Stream<Endpoint> followed =
        survey.members().stream()
            .filter(member -> old == null || member.said().epoch() > old.epoch())
            .sorted(Comparator.comparingLong(member -> -member.said().epoch()))
            .map(member -> member.facts().info())
            .flatMap(info -> info.primary().stream());
    return survey
        .leader()
        .or(
            () ->
                Stream.concat(
                        followed, Stream.ofNullable(old).map(each -> each.primary().address()))
                    .flatMap(
                        address ->
                            survey.reports().stream()
                                .filter(report -> report.node().address().equals(address)))
                    .findFirst())
        .orElse(survey.reports().getFirst());
  }

  private Member describe(Report report, boolean isWell, long timeoutMillis) {
    long now = session.clock().millis();
    NodeRef node = report.node();
    if (report.status() != null) {
      lastInfo.put(node, report.facts().info());
    }
    if (isWell) {
      silentSince.remove(node);
    }
    // One that was never well is not given the benefit of the doubt.
    boolean down =
        !isWell
            && now
                    - silentSince.computeIfAbsent(
                        node, _ -> view == null ? now - timeoutMillis : now)
                >= timeoutMillis;
    return new Member(node.address(), lastInfo.getOrDefault(node, report.facts().info()), down);
  }
}
