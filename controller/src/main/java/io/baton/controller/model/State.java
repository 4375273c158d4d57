package io.baton.controller.model;

import io.baton.remote.topology.NodeRef;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that the controller remembers: intentions and history, and never who serves a slot.
 *
 * @param nodes where to ask about the cluster; empty until it manages one
 * @param drained the IDs of the nodes that are to get no work
 * @param weights by shard ID, where they are not 1
 * @param jobs the open ones and the latest that ended, oldest first
 * @param group present if the nodes are standalone
 */
public record State(
    List<NodeRef> nodes,
    List<String> drained,
    Map<String, Double> weights,
    Policy policy,
    long lastJob,
    List<Job> jobs,
    @Nullable StandaloneGroup group) {
  public static final State EMPTY =
      new State(List.of(), List.of(), Map.of(), Policy.OFF, 0, List.of(), null);

  private static final int MAX_ENDED_JOBS = 100;

  public double weight(String shard) {
    return weights.getOrDefault(shard, 1.0);
  }

  public Optional<Job> job(long id) {
    return jobs.stream().filter(job -> job.id() == id).findAny();
  }

  public Optional<Job> jobOfPlan(String planId) {
    return jobs.stream().filter(job -> job.plan().id().equals(planId)).findAny();
  }

  public List<Job> openJobs() {
    return jobs.stream().filter(Job::isOpen).toList();
  }

  /** The state after an entry. One about a job that has ended changes nothing. */
  public State apply(Entry entry) {
    return switch (entry) {
      case Entry.Seen seen ->
          new State(seen.nodes(), drained, weights, policy, lastJob, jobs, group);
      case Entry.Led(long epoch) -> led(epoch);
      case Entry.Accepted accepted -> accept(accepted);
      case Entry.Stepped stepped -> step(stepped);
      case Entry.Cancelled(long id) ->
          change(id, job -> job.isPastCancelling() ? job : job.in(Job.Phase.CANCELLING, "", 0));
      case Entry.Ended end ->
          change(end.job(), job -> job.in(end.state(), end.message(), end.millis()));
    };
  }

  private State led(long epoch) {
    return group == null || epoch <= group.epoch()
        ? this
        : new State(
            nodes, drained, weights, policy, lastJob, jobs, new StandaloneGroup(group.id(), epoch));
  }

  private State accept(Entry.Accepted accepted) {
    List<Job> next = new ArrayList<>(jobs);
    if (jobs.size() - openJobs().size() >= MAX_ENDED_JOBS) {
      jobs.stream().filter(job -> !job.isOpen()).findFirst().ifPresent(next::remove);
    }
    Plan plan = accepted.plan();
    List<Progress> progress = Collections.nCopies(plan.steps().size(), Progress.WAITING);
    next.add(
        new Job(
            lastJob + 1,
            Job.Phase.RUNNING,
            "",
            accepted.millis(),
            0,
            accepted.pace(),
            plan,
            progress));
    return new State(nodes, drained, weights, policy, lastJob + 1, List.copyOf(next), group);
  }

  private State step(Entry.Stepped stepped) {
    State next = change(stepped.job(), job -> job.with(stepped.step(), stepped.progress()));
    return job(stepped.job())
        .filter(job -> job.isOpen() && stepped.progress().state() == Progress.Phase.DONE)
        .map(job -> next.after(job.plan().steps().get(stepped.step())))
        .orElse(next);
  }

  private State change(long id, UnaryOperator<Job> change) {
    List<Job> next =
        jobs.stream().map(job -> job.id() == id && job.isOpen() ? change.apply(job) : job).toList();
    return new State(nodes, drained, weights, policy, lastJob, next, group);
  }

  private State after(Step step) {
    List<NodeRef> nextNodes = new ArrayList<>(nodes);
    Set<String> nextDrained = new TreeSet<>(drained);
    Map<String, Double> nextWeights = new TreeMap<>(weights);
    Policy nextPolicy = policy;
    StandaloneGroup nextGroup = group;
    switch (step) {
      case Step.Manage manage -> {
        nextNodes = manage.nodes();
        nextGroup = manage.group();
      }
      case Step.Join join ->
          nextNodes = Stream.concat(nodes.stream(), join.nodes().stream()).distinct().toList();
      case Step.Forget forget -> {
        List<String> ids = forget.nodes().stream().map(NodeRef::id).toList();
        nextNodes.removeIf(node -> ids.contains(node.id()));
        ids.forEach(nextDrained::remove);
      }
      case Step.Mark mark when mark.drained() -> nextDrained.add(mark.node().id());
      case Step.Mark mark -> nextDrained.remove(mark.node().id());
      case Step.Weigh weigh when weigh.weight() == 1 -> nextWeights.remove(weigh.shard());
      case Step.Weigh weigh -> nextWeights.put(weigh.shard(), weigh.weight());
      case Step.Automate automate -> nextPolicy = automate.policy();
      default -> {} // It changed the nodes alone.
    }
    return new State(
        nextNodes, List.copyOf(nextDrained), nextWeights, nextPolicy, lastJob, jobs, nextGroup);
  }
}
