package io.baton.controller.http;

import io.baton.controller.model.GroupList;
import io.baton.controller.model.Job;
import io.baton.controller.model.Measure;
import io.baton.controller.model.Refusal;
import io.baton.controller.model.State;
import io.baton.controller.model.Status;
import io.baton.controller.raft.RaftLog;
import io.baton.controller.survey.Activity;
import io.baton.controller.survey.SlotFigures;
import io.baton.controller.survey.Survey;
import io.baton.doctor.Doctor;
import io.baton.doctor.Report;
import io.baton.net.Metrics;
import io.baton.protocol.KeySlot;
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
  /** However many pages are open, the doctor runs no more often. */
  private static final Duration REPORT_LIFE = Duration.ofSeconds(3);

  private final ApiBackend backend;
  private final RaftLog log;
  private final Map<String, Examination> examinations = new HashMap<>();

  private record Examination(Report report, long nanos) {}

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

  synchronized Report findings(String group) {
    examinations.values().removeIf(old -> System.nanoTime() - old.nanos > REPORT_LIFE.toNanos());
    return examinations.computeIfAbsent(group, this::examine).report;
  }

  private Examination examine(String group) {
    Endpoint node =
        status(group).answering().stream()
            .findFirst()
            .orElseThrow(() -> Refusal.because("there is no node to examine"))
            .address();
    return new Examination(Doctor.examine(node, Duration.ZERO, backend.nodes()), System.nanoTime());
  }

  Metrics metrics() {
    Metrics metrics =
        new Metrics()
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
        "What baton cluster status lists.",
        status.problems().size(),
        labels(group));
    status
        .shards()
        .forEach(shard -> shard.nodes().forEach(node -> describe(metrics, group, shard, node)));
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
