package io.baton.controller.job;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.baton.controller.model.Entry;
import io.baton.controller.model.Job;
import io.baton.controller.model.Pace;
import io.baton.controller.model.Plan;
import io.baton.controller.model.Refusal;
import io.baton.controller.model.Request;
import io.baton.controller.model.State;
import io.baton.controller.model.Step;
import io.baton.controller.survey.ControllerSession;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One coordinator for each named group, and one for the cluster or group that has no name. */
public final class Coordinators {
  private static final int MAX_GROUPS = 1000;

  private final Function<String, ControllerSession> sessions;
  private final Journal journal;
  private final Map<String, Running> running = new TreeMap<>();

  /** Adoptions and releases happen one at a time, so that no node gets two electors. */
  private CompletableFuture<?> adopting = completedFuture(true);

  private record Running(Coordinator coordinator, ControllerSession session) {}

  /** {@code sessions} opens one for a name. */
  public Coordinators(Function<String, ControllerSession> sessions, Journal journal) {
    this.sessions = sessions;
    this.journal = journal;
    open(State.UNNAMED);
    journal.state().groups().keySet().forEach(this::open);
  }

  /** Like all here, it takes a name as {@link State#resolve} does. */
  public Coordinator of(String given) {
    Running found = running.get(journal.state().resolve(given));
    if (found == null) {
      throw State.noSuchGroup(given);
    }
    return found.coordinator;
  }

  public CompletableFuture<Plan> plan(String given, Request request) {
    String name = journal.state().resolve(given);
    if (!(request instanceof Request.Adopt)) {
      var _ = journal.state().existing(given);
    } else if (!running.containsKey(name)) {
      makeRoom();
      open(name);
    }
    return of(given).plan(request).thenApply(plan -> requireOwnNodes(given, plan));
  }

  public CompletableFuture<Job> start(String given, String planId, Pace pace) {
    Plan plan = of(given).proposed(planId).filter(Plan::founds).orElse(null);
    return plan == null
        ? of(given).start(planId, pace)
        : inTurn(() -> of(given).start(requireOwnNodes(given, plan).id(), pace));
  }

  /** Stops looking after a named group. Its nodes serve on. It may safely be repeated. */
  public CompletableFuture<State> release(String given) {
    return inTurn(
        () -> {
          State state = journal.state();
          String name = state.resolve(given);
          if (name.equals(State.UNNAMED)) {
            throw Refusal.because("only a group that was adopted with a name can be released");
          }
          if (!state.of(name).openJobs().isEmpty()) {
            throw new Refusal(
                Refusal.Code.CONFLICT, name + " has a job running; wait for it, or cancel it");
          }
          close(name);
          return state.groups().containsKey(name)
              ? journal.append(new Entry.Released(name))
              : completedFuture(state);
        });
  }

  private <T> CompletableFuture<T> inTurn(Supplier<CompletableFuture<T>> change) {
    CompletableFuture<T> result = adopting.thenCompose(_ -> change.get());
    adopting = result.handle((_, _) -> true);
    return result;
  }

  public void close() {
    List.copyOf(running.keySet()).forEach(this::close);
  }

  private void close(String name) {
    Optional.ofNullable(running.remove(name)).ifPresent(ended -> ended.session.close());
  }

  private void open(String name) {
    ControllerSession session = sessions.apply(name);
    Journal own = name.equals(State.UNNAMED) ? journal : new GroupJournal(journal, name, session);
    running.put(name, new Running(new Coordinator(session, own), session));
  }

  /** A name that was only ever planned for gives way. */
  private void makeRoom() {
    if (running.size() > MAX_GROUPS && adopting.isDone()) {
      List.copyOf(running.keySet()).stream()
          .filter(
              name -> !name.equals(State.UNNAMED) && !journal.state().groups().containsKey(name))
          .forEach(this::close);
    }
    if (running.size() > MAX_GROUPS) {
      throw Refusal.because("a controller manages at most %d named groups", MAX_GROUPS);
    }
  }

  private Plan requireOwnNodes(String given, Plan plan) {
    String name = journal.state().resolve(given);
    for (Step.Manage wanted : managedBy(plan).toList()) {
      if (wanted.group() == null && !name.equals(State.UNNAMED)) {
        throw Refusal.because(
            "only a standalone group can have a name; give a cluster a controller of its own");
      }
      if (given.isEmpty()
          && !name.equals(State.UNNAMED)
          && claims(journal.state().of(name)).noneMatch(held -> overlap(held, wanted))) {
        throw Refusal.because("these are not the nodes of %s; adopt them with a --name", name);
      }
      for (String other : running.keySet()) {
        if (!other.equals(name)
            && claims(journal.state().of(other)).anyMatch(held -> overlap(held, wanted))) {
          throw Refusal.because(
              "these nodes are managed already, as %s",
              other.equals(State.UNNAMED) ? State.DEFAULT_NAME : other);
        }
      }
    }
    return plan;
  }

  private static Stream<Step.Manage> claims(State state) {
    return Stream.concat(
        Stream.of(new Step.Manage(state.nodes(), state.group())),
        state.openJobs().stream().flatMap(job -> managedBy(job.plan())));
  }

  private static Stream<Step.Manage> managedBy(Plan plan) {
    return plan.steps().stream().filter(Step.Manage.class::isInstance).map(Step.Manage.class::cast);
  }

  /** A group may be named by other addresses than before. */
  private static boolean overlap(Step.Manage one, Step.Manage other) {
    return !Collections.disjoint(one.nodes(), other.nodes())
        || (one.group() != null
            && other.group() != null
            && one.group().id().equals(other.group().id()));
  }

  private record GroupJournal(Journal all, String name, ControllerSession session)
      implements Journal {
    @Override
    public State state() {
      return all.state().of(name);
    }

    @Override
    public CompletableFuture<State> append(Entry entry) {
      // A late entry would bring back a group that has been released.
      return session.isClosed()
          ? new CompletableFuture<>()
          : all.append(new Entry.InGroup(name, entry)).thenApply(state -> state.of(name));
    }
  }
}
