package io.baton.controller.http;

import io.baton.controller.model.Comparison;
import io.baton.controller.model.Event;
import io.baton.controller.model.GroupList;
import io.baton.controller.model.Job;
import io.baton.controller.model.Measure;
import io.baton.controller.model.Refusal;
import io.baton.controller.model.State;
import io.baton.controller.model.Status;
import io.baton.controller.plan.Planner;
import io.baton.controller.raft.RaftLog;
import io.baton.controller.survey.Activity;
import io.baton.controller.survey.Configurations;
import io.baton.controller.survey.SlotFigures;
import io.baton.controller.survey.Survey;
import io.baton.controller.survey.Timeline;
import io.baton.doctor.Doctor;
import io.baton.doctor.Report;
import io.baton.net.Metrics;
import io.baton.protocol.KeySlot;
import io.baton.remote.topology.NodeRef;
import io.baton.runtime.Endpoint;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What the dashboard and monitors ask for. Any member finds it out from the nodes. */
final class Insights {
  /** However many pages are open, the doctor runs no more often while nothing changes. */
  private static final Duration REPORT_LIFE = Duration.ofSeconds(3);

  private final ApiBackend backend;
  private final RaftLog log;
  private final Map<String, Examination> examinations = new HashMap<>();

  private record Examination(Report report, List<String> problems, long nanos) {}

  record Events(List<Event> events) {}

  record Hour(long millis, long intervalMillis, List<Timeline.Point> points) {}

  record Overview(long millis, Status cluster, List<Activity> activity) {}

  /** A number for each slot: bytes, or microseconds of processor time a second. */
  record SlotValues(List<Long> values) {}

  Insights(ApiBackend backend, RaftLog log) {
    this.backend = backend;
    this.log = log;
  }

  Status status(String group) {
    return backend.status(List.of(log.state().existing(group))).getFirst();
  }

  GroupList groups() {
    List<GroupList.Group> all = new ArrayList<>();
    statusOf(log.state().standaloneGroups())
        .forEach((name, status) -> all.add(GroupList.Group.of(name, status)));
    return new GroupList(all);
  }

  private Map<String, Status> statusOf(Map<String, State> states) {
    Iterator<Status> found = backend.status(List.copyOf(states.values())).iterator();
    Map<String, Status> byName = new LinkedHashMap<>();
    states.keySet().forEach(name -> byName.put(name, found.next()));
    return byName;
  }

  Overview overview(String group) {
    Status status = status(group);
    List<Activity> activity = backend.observe(session -> Activity.of(session, status));
    return new Overview(System.currentTimeMillis(), status, activity);
  }

  SlotValues slots(String group, Measure by) {
    State state = log.state().existing(group);
    if (state.nodes().isEmpty() || state.group() != null) {
      throw Refusal.because("this controller manages no slots");
    }
    SlotFigures figures =
        backend.observe(
            session ->
                session
                    .nodes()
                    .anyView(state.nodes())
                    .thenCompose(view -> Survey.of(session, view))
                    .thenCompose(survey -> survey.withFigures(session, by))
                    .thenApply(Survey::figures));
    return new SlotValues(
        IntStream.range(0, KeySlot.COUNT)
            .mapToObj(figures::of)
            .map(slot -> by == Measure.LOAD ? slot.cpuMicrosPerSecond() : slot.bytes())
            .toList());
  }

  Events events(String group) {
    return new Events(log.state().eventsOf(resolve(group)));
  }

  Hour hour(String group) {
    return new Hour(
        System.currentTimeMillis(), Timeline.INTERVAL_MILLIS, backend.timeline(resolve(group)));
  }

  private String resolve(String group) {
    var _ = log.state().existing(group);
    return log.state().resolve(group);
  }

  Comparison settings(String group) {
    return backend.observe(
        session -> Configurations.compareSettings(session.nodes(), managed(group)));
  }

  Comparison users(String group) {
    return backend.observe(session -> Configurations.compareUsers(session.nodes(), managed(group)));
  }

  private State managed(String group) {
    return Planner.requireManaged(log.state().existing(group));
  }

  Report findings(String group) {
    return findings(group, managed(group), status(group));
  }

  private synchronized Report findings(String group, State state, Status status) {
    examinations.values().removeIf(old -> System.nanoTime() - old.nanos > REPORT_LIFE.toNanos());
    Examination last = examinations.get(group);
    if (last == null || !last.problems.equals(status.problems())) {
      List<Endpoint> nodes =
          Stream.concat(
                  status.answering().stream().map(Status.Node::address),
                  state.nodes().stream().map(NodeRef::address))
              .distinct()
              .toList();
      last =
          new Examination(
              Doctor.examineManaged(nodes, state.group() != null, backend.nodes()),
              status.problems(),
              System.nanoTime());
      examinations.put(group, last);
    }
    return last.report;
  }

  Metrics metrics() {
    Metrics metrics =
        Metrics.ofProcess()
            .gauge("controller_leader", "1 on the member that leads.", backend.leads() ? 1 : 0)
            .gauge(
                "controller_members", "Members of the controller.", log.group().members().size());
    State root = log.state();
    Map<String, State> states = new TreeMap<>(root.groups());
    if (states.isEmpty() || !root.nodes().isEmpty()) {
      states.put(State.UNNAMED, root);
    }
    statusOf(states).forEach((name, status) -> describe(metrics, name, root.of(name), status));
    return metrics;
  }

  private static void describe(Metrics metrics, String group, State state, Status status) {
    for (Job.Phase phase : Job.Phase.values()) {
      double count = (double) state.jobs().stream().filter(job -> job.state() == phase).count();
      metrics.gauge(
          "controller_jobs",
          "Jobs that are remembered.",
          count,
          labels(group, "state", "" + phase));
    }
    metrics.gauge(
        "controller_problems",
        "Nodes that are down, behind or refuse writes, and slots without a shard.",
        status.problems().size(),
        labels(group));
    if (status.shards().isEmpty() && !state.nodes().isEmpty()) {
      describeShard(metrics, group, "", false);
    }
    for (Status.ShardStatus shard : status.shards()) {
      Status.Node first = shard.nodes().getFirst();
      if (!shard.slots().isEmpty()) {
        describeShard(
            metrics,
            group,
            shard.id(),
            first.role() == Status.Role.PRIMARY && first.health() == Status.Health.OK);
      }
      shard.nodes().forEach(node -> describe(metrics, group, shard, node));
    }
  }

  /** A cluster in which no node answers counts as one shard without an ID. */
  private static void describeShard(Metrics metrics, String group, String shard, boolean up) {
    metrics.gauge(
        "controller_shard_up",
        "1 while it has a primary that answers.",
        up ? 1 : 0,
        labels(group, "shard", shard));
  }

  private static String[] labels(String group, String... others) {
    return group.equals(State.UNNAMED)
        ? others
        : Stream.concat(Stream.of("group", group), Stream.of(others)).toArray(String[]::new);
  }

  private static void describe(
      Metrics metrics, String group, Status.ShardStatus shard, Status.Node node) {
    String[] labels =
        labels(group, "shard", shard.id(), "node", node.address().toString(), "id", node.id());
    boolean healthy = node.health() == Status.Health.OK;
    metrics.gauge(
        "controller_node_healthy", "1 if it answers and is in sync.", healthy ? 1 : 0, labels);
    if (healthy && node.role() == Status.Role.REPLICA) {
      double lag = (double) Math.max(0, shard.nodes().getFirst().offset() - node.offset());
      metrics.gauge("controller_replication_lag_bytes", "How far it is behind.", lag, labels);
    }
  }
}
