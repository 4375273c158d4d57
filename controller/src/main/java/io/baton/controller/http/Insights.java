package io.baton.controller.http;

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
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What the dashboard and monitors ask for. Any member finds it out from the nodes. */
final class Insights {
  /** However many pages are open, the doctor runs no more often. */
  private static final Duration REPORT_LIFE = Duration.ofSeconds(3);

  private final ApiBackend backend;
  private final RaftLog log;
  private @Nullable Report report;
  private long reportNanos;

  record Overview(long millis, Status cluster, List<Activity> activity) {}

  /** A number for each slot: bytes, or microseconds of processor time a second. */
  record SlotValues(List<Long> values) {}

  Insights(ApiBackend backend, RaftLog log) {
    this.backend = backend;
    this.log = log;
  }

  Overview overview() {
    Status status = backend.status();
    List<Activity> activity = backend.observe(session -> Activity.of(session, status));
    return new Overview(System.currentTimeMillis(), status, activity);
  }

  SlotValues slots(Measure by) {
    State state = log.state();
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

  synchronized Report findings() {
    if (report == null || System.nanoTime() - reportNanos > REPORT_LIFE.toNanos()) {
      Endpoint node =
          backend.status().answering().stream()
              .findFirst()
              .orElseThrow(() -> Refusal.because("there is no node to examine"))
              .address();
      report = Doctor.examine(node, Duration.ZERO, backend.nodes());
      reportNanos = System.nanoTime();
    }
    return report;
  }

  Metrics metrics() {
    Metrics metrics =
        new Metrics()
            .gauge("controller_leader", "1 on the member that leads.", backend.leads() ? 1 : 0)
            .gauge(
                "controller_members", "Members of the controller.", log.group().members().size());
    List<Job> jobs = List.copyOf(log.state().jobs());
    for (Job.Phase phase : Job.Phase.values()) {
      double count = (double) jobs.stream().filter(job -> job.state() == phase).count();
      metrics.gauge("controller_jobs", "Jobs that are remembered.", count, "state", "" + phase);
    }
    Status status = backend.status();
    metrics.gauge(
        "controller_problems", "What baton cluster status lists.", status.problems().size());
    status.shards().forEach(shard -> shard.nodes().forEach(node -> describe(metrics, shard, node)));
    return metrics;
  }

  private static void describe(Metrics metrics, Status.ShardStatus shard, Status.Node node) {
    String[] labels = {"shard", shard.id(), "node", node.address().toString(), "id", node.id()};
    boolean healthy = node.health() == Status.Health.OK;
    metrics.gauge(
        "controller_node_healthy", "1 if it answers and is in sync.", healthy ? 1 : 0, labels);
    if (healthy && node.role() == Status.Role.REPLICA) {
      double lag = (double) Math.max(0, shard.nodes().getFirst().offset() - node.offset());
      metrics.gauge("controller_replication_lag_bytes", "How far it is behind.", lag, labels);
    }
  }
}
