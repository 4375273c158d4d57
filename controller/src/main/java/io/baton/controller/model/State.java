package io.baton.controller.model;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.baton.protocol.peer.InSyncSet;
import io.baton.remote.topology.NodeRef;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * All that the controller remembers: intentions and history, and never who serves a slot.
 *
 * @param nodes where to ask about the cluster; empty until it manages one
 * @param drained the IDs of the nodes that are to get no work
 * @param weights by shard ID, where they are not 1
 * @param jobs the open ones and the latest that ended, oldest first
 * @param group present if the nodes are standalone
 * @param shared what has been changed on all nodes, and so is copied to those that join
 * @param groups all of the above for each standalone group that has a name
 * @param events of all groups, oldest first. Only the outermost state has them
 */
public record State(
    List<NodeRef> nodes,
    List<String> drained,
    Map<String, Double> weights,
    Policy policy,
    long lastJob,
    List<Job> jobs,
    @Nullable StandaloneGroup group,
    @Nullable Shared shared,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable Map<String, State> groups,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable List<Event> events) {
  /** Stands for the cluster or group that has no name. */
  public static final String UNNAMED = "";

  /** What a group without a name is called where one is needed, as is usual with Sentinel. */
  public static final String DEFAULT_NAME = "mymaster";

  private static final Pattern NAME = Pattern.compile("\\w[\\w.-]{0,63}");
  public static final State EMPTY =
      new State(List.of(), List.of(), Map.of(), Policy.OFF, 0, List.of(), null, null, null, null);

  private static final int MAX_ENDED_JOBS = 100;

  public State {
    groups = requireNonNullElse(groups, Map.of());
    events = requireNonNullElse(events, List.of());
  }

  @Override
  public List<Event> events() {
    return requireNonNull(events);
  }

  /** Those under a name that has been resolved. */
  public List<Event> eventsOf(String name) {
    return events().stream().filter(event -> event.group().equals(name)).toList();
  }

  public Shared sharedNames() {
    return requireNonNullElse(shared, Shared.NONE);
  }

  @Override
  public Map<String, State> groups() {
    return requireNonNull(groups);
  }

  public static Refusal noSuchGroup(String name) {
    return new Refusal(
        Refusal.Code.NOT_FOUND,
        "there is no group " + name + "; `baton cluster groups` lists them");
  }

  /** The name that is meant by one which was given, or was left empty. It need not exist yet. */
  public String resolve(String given) {
    if (given.isEmpty()) {
      List<String> names =
          groups().keySet().stream().filter(name -> of(name).managesAny()).toList();
      if (names.size() > 1 && !managesAny()) {
        throw Refusal.invalid(
            "this controller manages %d groups; name one with --group. `baton cluster groups` lists"
                + " them",
            names.size());
      }
      return managesAny() || names.isEmpty() ? UNNAMED : names.getFirst();
    }
    requireName(given);
    return given.equals(DEFAULT_NAME) && group != null ? UNNAMED : given;
  }

  public static void requireName(String name) {
    Refusal.require(
        NAME.matcher(name).matches(),
        "a group's name is 1 to 64 letters, digits and _ . -, and begins with neither of the last"
            + " two");
  }

  /** The state under a name that has been resolved. */
  public State of(String name) {
    return name.equals(UNNAMED) ? this : groups().getOrDefault(name, EMPTY);
  }

  /** The state that a given name means. */
  public State existing(String given) {
    String name = resolve(given);
    if (!name.equals(UNNAMED) && !groups().containsKey(name)) {
      throw noSuchGroup(given);
    }
    return of(name);
  }

  /** Those that have been adopted, named or not. */
  public SortedMap<String, State> standaloneGroups() {
    SortedMap<String, State> all = new TreeMap<>(groups());
    all.values().removeIf(each -> each.group == null);
    if (group != null) {
      all.put(DEFAULT_NAME, this);
    }
    return all;
  }

  /** The cluster and the groups that have nodes, by their resolved names. */
  public SortedMap<String, State> managed() {
    SortedMap<String, State> all = new TreeMap<>(groups());
    all.put(UNNAMED, this);
    all.values().removeIf(each -> each.nodes.isEmpty());
    return all;
  }

  private boolean managesAny() {
    return !nodes.isEmpty() || !openJobs().isEmpty();
  }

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
    State next =
        switch (entry) {
          case Entry.InGroup(String name, Entry inner) ->
              withGroups(named -> named.put(name, of(name).applyToOwn(inner)));
          case Entry.Released(String name) ->
              withGroups(named -> named.remove(name))
                  .withEvents(
                      events().stream().filter(event -> !event.group().equals(name)).toList());
          default -> applyToOwn(entry);
        };
    Optional<Event> event =
        entry instanceof Entry.InGroup(String name, Entry inner)
            ? eventOf(name, inner, next)
            : eventOf(UNNAMED, entry, next);
    return event.map(each -> next.withEvents(each.addTo(events()))).orElse(next);
  }

  private Optional<Event> eventOf(String name, Entry entry, State next) {
    return switch (entry) {
      case Entry.Happened(Event event) -> Optional.of(event);
      case Entry.Ended end when of(name).job(end.job()).filter(Job::isOpen).isPresent() ->
          next.of(name).job(end.job()).flatMap(job -> Event.of(name, job));
      default -> Optional.empty();
    };
  }

  private State applyToOwn(Entry entry) {
    return switch (entry) {
      case Entry.InGroup _, Entry.Released _, Entry.Happened _ -> this;
      case Entry.Seen seen -> withNodes(seen.nodes(), group);
      case Entry.Led(long epoch) ->
          group == null || epoch <= group.epoch() ? this : withNodes(nodes, group.at(epoch));
      case Entry.Proposed(String set) ->
          group == null ? this : withNodes(nodes, group.after(InSyncSet.parse(set).orElseThrow()));
      case Entry.Accepted accepted -> accept(accepted);
      case Entry.Stepped stepped -> step(stepped);
      case Entry.Cancelled(long id) ->
          change(id, job -> job.isPastCancelling() ? job : job.in(Job.Phase.CANCELLING, "", 0));
      case Entry.Ended end ->
          change(end.job(), job -> job.in(end.state(), end.message(), end.millis()));
    };
  }

  private State withGroups(Consumer<Map<String, State>> change) {
    Map<String, State> named = new TreeMap<>(groups());
    change.accept(named);
    return new State(
        nodes,
        drained,
        weights,
        policy,
        lastJob,
        jobs,
        group,
        shared,
        Collections.unmodifiableMap(named),
        events);
  }

  State withEvents(List<Event> next) {
    return new State(nodes, drained, weights, policy, lastJob, jobs, group, shared, groups, next);
  }

  private State withNodes(List<NodeRef> next, @Nullable StandaloneGroup nextGroup) {
    return new State(
        next, drained, weights, policy, lastJob, jobs, nextGroup, shared, groups, events);
  }

  private State withJobs(long last, List<Job> next) {
    return new State(nodes, drained, weights, policy, last, next, group, shared, groups, events);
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
    return withJobs(lastJob + 1, List.copyOf(next));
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
    return withJobs(lastJob, next);
  }

  private State after(Step step) {
    List<NodeRef> nextNodes = new ArrayList<>(nodes);
    Set<String> nextDrained = new TreeSet<>(drained);
    Map<String, Double> nextWeights = new TreeMap<>(weights);
    Policy nextPolicy = policy;
    StandaloneGroup nextGroup = group;
    Shared nextShared = shared;
    switch (step) {
      case Step.Manage manage -> {
        nextNodes = manage.nodes();
        StandaloneGroup adopted = manage.group();
        // Adopting a group again leaves its in-sync set alone.
        nextGroup =
            group != null && adopted != null && group.id().equals(adopted.id())
                ? group.at(adopted.epoch())
                : adopted;
      }
      case Step.Join join -> {
        nextNodes.removeIf(
            node -> join.nodes().stream().map(NodeRef::id).anyMatch(node.id()::equals));
        nextNodes.addAll(join.nodes());
      }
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
      case Step.Change change -> nextShared = sharedNames().plus(change.names());
      default -> {} // It changed the nodes alone.
    }
    return new State(
        nextNodes,
        List.copyOf(nextDrained),
        nextWeights,
        nextPolicy,
        lastJob,
        jobs,
        nextGroup,
        nextShared,
        groups,
        events);
  }
}
