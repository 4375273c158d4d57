package io.baton.controller;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.baton.controller.http.ApiBackend;
import io.baton.controller.job.Chronicler;
import io.baton.controller.job.Coordinators;
import io.baton.controller.job.Journal;
import io.baton.controller.model.Entry;
import io.baton.controller.model.Job;
import io.baton.controller.model.Refusal;
import io.baton.controller.model.State;
import io.baton.controller.model.Status;
import io.baton.controller.plan.Planner;
import io.baton.controller.raft.RaftLog;
import io.baton.controller.survey.ControllerSession;
import io.baton.controller.survey.RetryableException;
import io.baton.controller.survey.Timeline;
import io.baton.net.Access;
import io.baton.net.EventLoop;
import io.baton.net.SystemClock;
import io.baton.runtime.Endpoint;
import io.baton.runtime.FaultPoints;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/** Runs the coordinators on an event loop for as long as this member leads. */
final class Leadership implements ApiBackend, AutoCloseable {
  private static final long WATCH_MILLIS = 25;
  private static final long ANSWER_SECONDS = 50;

  private final RaftLog log;
  private final Access nodes;
  private final Logger logger;
  private final Consumer<String> onFailure;
  private final EventLoop loop;

  /** For looking at the cluster, which needs no leader. */
  private final ControllerSession observing;

  private final Planner observer;
  private final Timelines timelines;

  private volatile @Nullable Term term;

  Leadership(RaftLog log, Access nodes, Logger logger, Consumer<String> onFailure) {
    this.nodes = nodes;
    this.log = log;
    this.logger = logger;
    this.onFailure = onFailure;
    this.loop = new EventLoop("baton-controller", new Faults());
    this.observing = newSession(loop, nodes, logger);
    this.observer = new Planner(observing);
    this.timelines = new Timelines(observing, observer, log::state);
    loop.execute(this::watch);
    loop.execute(timelines::tick);
  }

  @Override
  public boolean leads() {
    return term != null;
  }

  @Override
  public <T> T ask(Function<Coordinators, CompletableFuture<T>> question) {
    var answer = new CompletableFuture<T>();
    loop.execute(
        () -> {
          Term current = term;
          if (current == null) {
            answer.completeExceptionally(deposed());
          } else {
            Runnable giveUp = () -> answer.completeExceptionally(deposed());
            current.onEnd.add(giveUp);
            relay(
                () -> question.apply(current.coordinators),
                answer,
                () -> current.onEnd.remove(giveUp));
          }
        });
    return await(answer);
  }

  @Override
  public Access nodes() {
    return nodes;
  }

  @Override
  public List<Status> status(List<State> states) {
    List<CompletableFuture<Status>> answers = new ArrayList<>();
    for (State state : states) {
      var answer = new CompletableFuture<Status>();
      loop.execute(() -> relay(() -> observer.status(state), answer, () -> {}));
      answers.add(answer);
    }
    return IntStream.range(0, states.size())
        .mapToObj(i -> awaitStatus(answers.get(i), states.get(i)))
        .toList();
  }

  private static Status awaitStatus(CompletableFuture<Status> answer, State state) {
    try {
      return await(answer);
    } catch (Refusal e) {
      List<Job.Summary> jobs = state.openJobs().stream().map(Job::summarize).toList();
      return new Status(
          List.of(), List.of(e.body().message()), jobs, state.policy(), state.group() != null);
    }
  }

  @Override
  public <T> T observe(Function<ControllerSession, CompletableFuture<T>> question) {
    var answer = new CompletableFuture<T>();
    loop.execute(() -> relay(() -> question.apply(observing), answer, () -> {}));
    return await(answer);
  }

  @Override
  public List<Timeline.Point> timeline(String name) {
    return observe(_ -> completedFuture(timelines.of(name)));
  }

  private static <T> void relay(
      Supplier<CompletableFuture<T>> work, CompletableFuture<T> answer, Runnable afterwards) {
    var _ =
        completedFuture(true)
            .thenCompose(_ -> work.get())
            .whenComplete(
                (result, failure) -> {
                  afterwards.run();
                  var _ =
                      failure == null
                          ? answer.complete(result)
                          : answer.completeExceptionally(failure);
                });
  }

  private static <T> T await(CompletableFuture<T> answer) {
    try {
      return answer.orTimeout(ANSWER_SECONDS, TimeUnit.SECONDS).join();
    } catch (CompletionException e) {
      throw switch (RetryableException.unwrap(e)) {
        case Refusal refusal -> refusal;
        case RetryableException failure -> Refusal.because(failure.reason());
        case TimeoutException _ ->
            new Refusal(
                Refusal.Code.UNAVAILABLE, "the controller took over " + ANSWER_SECONDS + " s");
        default -> e;
      };
    }
  }

  private static Refusal deposed() {
    return new Refusal(
        Refusal.Code.UNAVAILABLE,
        "the controller lost its quorum before it could answer; the cluster serves on");
  }

  private void watch() {
    if (!log.isAlive()) {
      onFailure.accept("the log has shut down");
      return;
    }
    long leading = log.leadingTerm();
    Term current = term;
    if (current != null && current.number != leading) {
      current.end();
    }
    if (term == null && leading != RaftLog.NOT_LEADING) {
      logger.info("This member leads, in term {}", leading);
      term = new Term(leading);
    }
    loop.schedule(WATCH_MILLIS, this::watch);
  }

  static ControllerSession newSession(EventLoop loop, Access nodes, Logger logger) {
    return new ControllerSession(
        new SystemClock(),
        loop,
        nodes.dialer(loop),
        new SecureRandom(),
        logger,
        FaultPoints.IGNORED);
  }

  @Override
  public void close() {
    loop.close();
  }

  /** One term as the leader. */
  private final class Term implements Journal {
    private final long number;

    private final List<Runnable> onEnd = new ArrayList<>();
    private final Coordinators coordinators;
    private final ControllerSession chronicling = newSession(loop, nodes, logger);
    private boolean ended;

    Term(long number) {
      this.number = number;
      this.coordinators =
          new Coordinators(
              name ->
                  newSession(
                      loop,
                      nodes,
                      name.equals(State.UNNAMED) ? logger : new GroupLog(logger, name)),
              this);
      new Chronicler(chronicling, this).start();
    }

    @Override
    public State state() {
      return log.state();
    }

    @Override
    public CompletableFuture<State> append(Entry entry) {
      var appended = new CompletableFuture<State>();
      if (!ended && log.leadingTerm() == number) {
        var _ =
            log.append(entry).whenCompleteAsync((_, failure) -> settle(appended, failure), loop);
      } else {
        loop.execute(this::end);
      }
      return appended;
    }

    /** If this member still leads after a failure, a new coordinator starts from the log. */
    private void settle(CompletableFuture<State> appended, @Nullable Throwable failure) {
      if (failure != null) {
        logger.warn("An entry was not logged: {}", RetryableException.unwrap(failure).getMessage());
        end();
      } else if (!ended) {
        appended.complete(log.state());
      }
    }

    void end() {
      if (!ended) {
        logger.info("This member no longer leads");
        ended = true;
        term = null;
        coordinators.close();
        chronicling.close();
        onEnd.forEach(Runnable::run);
      }
    }
  }

  private final class Faults implements EventLoop.Owner {
    @Override
    public void linkFailed(Endpoint remote, Throwable cause) {
      taskFailed(cause);
    }

    @Override
    public void taskFailed(Throwable cause) {
      logger.error("The controller met a fault", cause);
      onFailure.accept(cause.toString());
    }
  }
}
