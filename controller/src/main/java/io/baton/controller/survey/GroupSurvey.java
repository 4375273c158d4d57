package io.baton.controller.survey;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.baton.controller.model.Job;
import io.baton.controller.model.StandaloneGroup;
import io.baton.controller.model.State;
import io.baton.controller.model.Status;
import io.baton.protocol.SlotSet;
import io.baton.protocol.peer.GroupStatus;
import io.baton.protocol.peer.GroupStatus.Role;
import io.baton.protocol.peer.Promotion;
import io.baton.remote.topology.NodeRef;
import io.baton.runtime.Endpoint;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What the nodes of a standalone group say about themselves. */
public record GroupSurvey(StandaloneGroup group, List<Report> reports) {
  /**
   * One node. It has no status if it does not answer.
   *
   * @param down whether its process is known not to run
   */
  public record Report(NodeRef node, Facts facts, @Nullable GroupStatus status, boolean down) {
    /** For a node that answers. */
    public GroupStatus said() {
      return requireNonNull(status);
    }

    /** As after the loss of its disk: it follows by its configuration, and has been fed nothing. */
    public boolean isBlankReplica() {
      return said().role() == Role.FOLLOWING && said().offset() <= 0 && facts.keys() == 0;
    }
  }

  /** Asks the nodes of the group that the controller manages. */
  public static CompletableFuture<GroupSurvey> of(ControllerSession session, State state) {
    StandaloneGroup group = requireNonNull(state.group());
    return ControllerSession.forEach(state.nodes(), node -> ask(session.nodes(), node))
        .thenApply(reports -> new GroupSurvey(group, reports));
  }

  /** The same, but a node that takes longer than this counts as silent. */
  public static CompletableFuture<GroupSurvey> within(
      ControllerSession session, State state, long millis) {
    return within(session, state, millis, new HashSet<>());
  }

  /**
   * The same, but so does, at once, a node that has yet to answer an earlier survey with this set.
   */
  public static CompletableFuture<GroupSurvey> within(
      ControllerSession session, State state, long millis, Set<NodeRef> unanswered) {
    StandaloneGroup group = requireNonNull(state.group());
    CompletableFuture<Long> limit = session.sleep(millis);
    return ControllerSession.forEach(
            state.nodes(),
            node -> {
              Facts late = Facts.ofSilent(new RetryableException(node + " does not answer"));
              if (!unanswered.add(node)) {
                return completedFuture(new Report(node, late, null, false));
              }
              return ask(session.nodes(), node)
                  .whenComplete((_, _) -> unanswered.remove(node))
                  .applyToEither(limit.thenApply(_ -> new Report(node, late, null, false)), r -> r);
            })
        .thenApply(reports -> new GroupSurvey(group, reports));
  }

  /** A standalone node has no lasting ID, so it gets one that is made from its address. */
  public static NodeRef refTo(Endpoint address) {
    String id = UUID.nameUUIDFromBytes(address.toString().getBytes(UTF_8)).toString();
    return new NodeRef(id.replace("-", ""), address, 0);
  }

  public static CompletableFuture<Report> ask(NodeClient nodes, NodeRef node) {
    CompletableFuture<Report> report =
        nodes
            .groupStatus(node)
            .thenCompose(
                status ->
                    nodes
                        .info(node.address(), "INFO", "server", "memory", "replication", "keyspace")
                        .thenApply(
                            info ->
                                new Report(
                                    node, new Facts("", info, false, List.of()), status, false)));
    return RetryableException.recover(
        report,
        silence ->
            completedFuture(
                new Report(node, Facts.ofSilent(silence), null, silence.nobodyListens())));
  }

  /** The nodes that answer, and are in the group. */
  public List<Report> members() {
    return reports.stream()
        .filter(r -> r.status != null && r.status.group().equals(group.id()))
        .toList();
  }

  /** The nodes that answer, but were taken out of the group or have lost their group file. */
  public List<Report> outsiders() {
    return reports.stream().filter(r -> r.status != null && !members().contains(r)).toList();
  }

  /** The primary, unless it is known to have been replaced. */
  public Optional<Report> leader() {
    return members().stream()
        .filter(
            member ->
                member.said().role() == Role.LEADING && member.said().epoch() >= highestEpoch())
        .findFirst();
  }

  /** The primary, if all answer and none knows the recorded epoch: its holder crashed unsaved. */
  public Optional<Report> leaderBehindTheRecord() {
    long known = statuses().stream().mapToLong(GroupStatus::epoch).max().orElse(0);
    return members().stream()
        .filter(member -> member.said().role() == Role.LEADING && member.said().epoch() == known)
        .findFirst()
        .filter(_ -> members().size() == reports.size());
  }

  public long highestEpoch() {
    return members().stream()
        .mapToLong(member -> member.said().epoch())
        .reduce(group.epoch(), Math::max);
  }

  public List<GroupStatus> statuses() {
    return members().stream().map(Report::said).toList();
  }

  /** The longest of the members' settings. */
  public long failoverTimeoutMillis() {
    return statuses().stream().mapToLong(GroupStatus::failoverTimeoutMillis).max().orElse(0);
  }

  public Report report(NodeRef node) {
    return reports.stream().filter(report -> report.node.equals(node)).findFirst().orElseThrow();
  }

  /** Whether a node follows the primary's stream. */
  public boolean isInStep(Report report) {
    return report.facts.info().isFollowing()
        && leader()
            .filter(leader -> leader.said().history().equals(report.said().history()))
            .isPresent();
  }

  public Status.Health health(Report report) {
    if (report.status == null) {
      return Status.Health.UNREACHABLE;
    }
    return leader().filter(report::equals).isPresent()
            || (isInStep(report) && report.facts.info().isInSync())
        ? Status.Health.OK
        : Status.Health.SYNCING;
  }

  public List<String> problems() {
    List<String> problems = new ArrayList<>();
    if (leader().isEmpty()) {
      problems.add("the group has no primary");
    }
    for (Report report : reports) {
      if (report.status == null) {
        problems.add(report.facts.problem());
      } else if (outsiders().contains(report)) {
        problems.add(
            report.node
                + " has left the group, which stops failovers; use `baton cluster adopt` again");
      } else if (health(report) == Status.Health.SYNCING) {
        problems.add("the replica " + report.node + " is not in sync with its primary");
      }
      report
          .facts
          .info()
          .describeSyncProblem("the primary " + report.node)
          .ifPresent(problems::add);
      report.facts.info().describeWriteError("the primary " + report.node).ifPresent(problems::add);
    }
    return problems;
  }

  public Status status(State state) {
    List<Status.Node> nodes = new ArrayList<>();
    for (Report report : reports) {
      boolean leads = leader().filter(report::equals).isPresent();
      Status.Role role = leads ? Status.Role.PRIMARY : Status.Role.REPLICA;
      nodes.add(
          leads ? 0 : nodes.size(),
          report.facts.describe(report.node, role, hasLed(report), health(report), state));
    }
    return new Status(
        List.of(new Status.ShardStatus(group.id(), SlotSet.ALL, 1, nodes)),
        problems(),
        state.openJobs().stream().map(Job::summarize).toList(),
        state.policy(),
        true);
  }

  /** Whether a member still follows it, or has replaced it. */
  private boolean hasLed(Report silent) {
    return members().stream()
        .map(member -> member.facts.info())
        .flatMap(
            info -> info.primary().or(() -> Promotion.of(info).map(Promotion::former)).stream())
        .anyMatch(silent.node.address()::equals);
  }
}
