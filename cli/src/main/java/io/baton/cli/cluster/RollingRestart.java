package io.baton.cli.cluster;

import io.baton.controller.http.ControllerClient;
import io.baton.controller.model.Job;
import io.baton.controller.model.Pace;
import io.baton.controller.model.Plan;
import io.baton.controller.model.Refusal;
import io.baton.controller.model.Request;
import io.baton.controller.model.Status;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Restarts every node with the operator's command, one at a time: a shard's replicas, and then its
 * primary after a switchover. The command runs here, never in the controller.
 */
final class RollingRestart {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

  private final ControllerClient client;
  private final PrintWriter out;
  private final String command;
  private final Duration limit;

  /** What was restarted, in order. */
  record Result(List<Endpoint> nodes) {}

  /** {@code limit} is for one node: its command, and then its catching up. */
  RollingRestart(ControllerClient client, PrintWriter out, String command, Duration limit) {
    this.client = client;
    this.out = out;
    this.command = command;
    this.limit = limit;
  }

  /** The nodes in the order of their restarts. Refuses if data would go unserved. */
  List<Status.Node> plan() throws IOException, InterruptedException {
    Status status = requireHealth();
    List<Status.Node> order = new ArrayList<>();
    for (Status.ShardStatus shard : status.shards()) {
      Status.Node primary = shard.nodes().getFirst();
      if (!shard.slots().isEmpty()
          && shard.nodes().stream().skip(1).allMatch(Status.Node::drained)) {
        throw Refusal.because(
            "%s has no replica in service that could take over while it restarts; add or undrain"
                + " one first",
            primary.address());
      }
      order.addAll(shard.nodes().reversed());
    }
    return order;
  }

  void restart(Status.Node planned, Request.Restart place)
      throws IOException, InterruptedException {
    Status.Node node = find(requireHealth(), planned);
    out.println("Draining " + node.address() + "...");
    run(new Request.Drain(node.id(), place));
    out.println("Restarting " + node.address() + "...");
    long deadline = System.nanoTime() + limit.toNanos();
    execute(node);
    awaitReturn(node, deadline);
    if (!node.drained()) {
      run(new Request.Undrain(node.id(), place));
    }
    out.println(node.address() + " is back, and has caught up.");
  }

  private Status requireHealth() throws IOException, InterruptedException {
    Status status = client.status();
    if (!status.problems().isEmpty()) {
      throw Refusal.because(
          "no node is restarted while %s", String.join(", and ", status.problems()));
    }
    return status;
  }

  private void run(Request request) throws IOException, InterruptedException {
    Plan plan = client.plan(request);
    if (!plan.steps().isEmpty()) {
      Job job = new JobWatch(client, out).await(client.start(plan, Pace.DEFAULT));
      if (job.state() != Job.Phase.SUCCEEDED) {
        throw Refusal.because(
            "cannot %s: job %d %s. %s", plan.summary(), job.id(), job.state(), job.message());
      }
    }
  }

  /** The node is named in variables, so that its address is never read as shell syntax. */
  private void execute(Status.Node node) throws IOException, InterruptedException {
    var builder = new ProcessBuilder("sh", "-c", "exec >&2\n" + command).inheritIO();
    builder
        .environment()
        .putAll(
            Map.of(
                "BATON_NODE", node.address().toString(),
                "BATON_HOST", node.address().host(),
                "BATON_PORT", Integer.toString(node.address().port())));
    Process process = builder.start();
    if (!process.waitFor(limit)) {
      process.destroy();
      throw stopped(node, "the command did not end within " + limit.toSeconds() + " s");
    }
    if (process.exitValue() != 0) {
      throw stopped(node, "the command exited with code " + process.exitValue());
    }
  }

  /**
   * Waits until the node is ready, and has reached the offset that its primary had at the previous
   * poll.
   */
  private void awaitReturn(Status.Node before, long deadline)
      throws IOException, InterruptedException {
    long wanted = Long.MAX_VALUE;
    while (true) {
      Status status = client.status();
      Status.Node now = find(status, before);
      boolean restarted = !now.runId().equals(before.runId());
      if (restarted
          && now.health() == Status.Health.OK
          && !now.starting()
          && now.offset() >= wanted) {
        return;
      }
      if (System.nanoTime() > deadline) {
        throw stopped(
            before,
            (restarted ? "it has not come back and caught up" : "its process is still the same")
                + " after "
                + limit.toSeconds()
                + " s");
      }
      wanted =
          status.shards().stream()
              .filter(shard -> shard.nodes().contains(now))
              .mapToLong(shard -> shard.nodes().getFirst().offset())
              .sum();
      Thread.sleep(POLL_INTERVAL);
    }
  }

  private static Status.Node find(Status status, Status.Node wanted) {
    return status.shards().stream()
        .flatMap(shard -> shard.nodes().stream())
        .filter(node -> node.id().equals(wanted.id()))
        .findFirst()
        .orElseThrow(() -> stopped(wanted, "it is no longer listed"));
  }

  private static Refusal stopped(Status.Node node, String cause) {
    return Refusal.because(
        "stopped at %s: %s. The other nodes serve its data, and it stays drained until `baton"
            + " cluster undrain %s`",
        node.address(), cause, node.address());
  }
}
