package io.baton.controller.job;

import io.baton.controller.model.Entry;
import io.baton.controller.model.Job;
import io.baton.controller.model.Progress.Phase;
import io.baton.controller.model.Step;
import io.baton.controller.survey.ControllerSession;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Runs a job's steps in order, each logged before it is begun and after it has ended. Neighbouring
 * steps of one kind do not depend on each other, and run side by side.
 */
final class JobRun {
  private static final int MAX_NODE_STEPS_AT_ONCE = 16;
  private static final int MAX_STEPS_TOLD = 3;

  private final ControllerSession session;
  private final Journal journal;
  private final long id;
  private final List<String> command;
  private final Runnable onEnd;

  /** A step stays here until its end is in the log. */
  private final Map<Integer, StepRun> running = new TreeMap<>();

  private boolean ending;

  JobRun(
      ControllerSession session, Journal journal, long id, List<String> command, Runnable onEnd) {
    this.command = command;
    this.session = session;
    this.journal = journal;
    this.id = id;
    this.onEnd = onEnd;
  }

  /** Does whatever the job's logged state now calls for. */
  void advance() {
    if (ending) {
      return;
    }
    Job job = journal.state().job(id).orElseThrow();
    indexes(job, Phase.RUNNING)
        .filter(step -> !running.containsKey(step))
        .forEach(step -> begin(job, step));
    boolean failed = indexes(job, Phase.FAILED).findAny().isPresent();
    if (failed || (job.state() == Job.Phase.CANCELLING && !job.isPastCancelling())) {
      running.values().forEach(StepRun::stop);
    } else {
      beginNext(job);
    }
    if (running.isEmpty()) {
      end(job);
    }
  }

  /** Adds what changes too often to be logged. */
  Job withLiveProgress(Job logged) {
    Job job = logged;
    for (Map.Entry<Integer, StepRun> step : running.entrySet()) {
      if (job.progress().get(step.getKey()).state() == Phase.RUNNING) {
        job = job.with(step.getKey(), step.getValue().progress());
      }
    }
    return job;
  }

  private void beginNext(Job job) {
    List<Step> steps = job.plan().steps();
    int first =
        IntStream.range(0, steps.size())
            .filter(
                step -> running.containsKey(step) || job.progress().get(step).state() != Phase.DONE)
            .findFirst()
            .orElse(steps.size());
    for (int i = first;
        i < steps.size() && steps.get(i).getClass() == steps.get(first).getClass();
        i++) {
      if (job.progress().get(i).state() == Phase.WAITING
          && !running.containsKey(i)
          && hasRoom(job, steps.get(i))) {
        begin(job, i);
      }
    }
  }

  private boolean hasRoom(Job job, Step step) {
    if (!(step instanceof Step.Move move)) {
      return running.size() < MAX_NODE_STEPS_AT_ONCE;
    }
    return running.size() < job.pace().parallel()
        && running.keySet().stream()
            .noneMatch(
                i ->
                    job.plan().steps().get(i) instanceof Step.Move other
                        && other.from().equals(move.from()));
  }

  private void begin(Job job, int index) {
    Step step = job.plan().steps().get(index);
    var context = new StepRun.Context(session, journal, job, index, command);
    StepRun run =
        step instanceof Step.Move move ? new MoveRun(context, move) : new NodeRun(context);
    running.put(index, run);
    run.start(
        () -> {
          running.remove(index);
          advance();
        });
  }

  private void end(Job job) {
    ending = true;
    Optional<String> failure =
        indexes(job, Phase.FAILED)
            .mapToObj(
                i -> job.plan().steps().get(i).describe() + ": " + job.progress().get(i).message())
            .findFirst();
    boolean complete = indexes(job, Phase.DONE).count() == job.progress().size();
    Job.Phase state =
        failure.isPresent()
            ? Job.Phase.FAILED
            : complete ? Job.Phase.SUCCEEDED : Job.Phase.CANCELLED;
    String message =
        failure.orElse(job.state() == Job.Phase.CANCELLING ? afterCancel(job, complete) : "");
    var _ =
        journal
            .append(new Entry.Ended(id, state, message, session.clock().wallMillis()))
            .thenRun(
                () -> {
                  session
                      .log()
                      .info("Job {} {}{}", id, state, failure.map(why -> ": " + why).orElse(""));
                  onEnd.run();
                });
  }

  private static String afterCancel(Job job, boolean complete) {
    List<Step> done = job.doneSteps();
    if (complete) {
      return "It was cancelled too late, and all of it was done";
    }
    return done.isEmpty()
        ? ""
        : done.stream()
            .limit(MAX_STEPS_TOLD)
            .map(Step::describe)
            .collect(
                Collectors.joining(
                    "; ",
                    "Done before that: ",
                    done.size() > MAX_STEPS_TOLD
                        ? "; and " + (done.size() - MAX_STEPS_TOLD) + " more"
                        : ""));
  }

  private static IntStream indexes(Job job, Phase phase) {
    return IntStream.range(0, job.progress().size())
        .filter(step -> job.progress().get(step).state() == phase);
  }
}
