package io.baton.controller.http;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.baton.controller.job.Coordinators;
import io.baton.controller.model.Addresses;
import io.baton.controller.model.ControllerGroup;
import io.baton.controller.model.Job;
import io.baton.controller.model.Json;
import io.baton.controller.model.Measure;
import io.baton.controller.model.Pace;
import io.baton.controller.model.Refusal;
import io.baton.controller.model.Request;
import io.baton.controller.model.Start;
import io.baton.controller.model.State;
import io.baton.controller.raft.RaftLog;
import io.baton.net.Metrics;
import io.baton.runtime.Endpoint;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The resources of version 1 of the API. */
public final class ApiRoutes {
  private static final Pattern JOB = Pattern.compile("/v1/jobs/(\\d{1,18})(/cancel)?");
  private static final Pattern GROUP = Pattern.compile("/v1/groups/([^/]+)(/.+)?");
  private static final String MEMBER = "/v1/members/";

  private final ApiBackend backend;
  private final RaftLog log;
  private final Insights insights;
  private final boolean admitsMembers;
  private final int sentinelPort;

  /** Who can answer a request. */
  enum Reach {
    ANY_MEMBER,
    LEADER_IF_ANY,
    LEADER
  }

  /** A request that has been understood. */
  record Action(Reach reach, Supplier<Object> answer) {}

  private record JobList(List<Job.Summary> jobs) {}

  public ApiRoutes(ApiBackend backend, RaftLog log, boolean admitsMembers, int sentinelPort) {
    this.sentinelPort = sentinelPort;
    this.backend = backend;
    this.log = log;
    this.insights = new Insights(backend, log);
    this.admitsMembers = admitsMembers;
  }

  boolean leads() {
    return backend.leads();
  }

  ControllerGroup group() {
    return log.group();
  }

  Action find(String method, String path, byte[] body) {
    Matcher named = GROUP.matcher(path);
    if (named.matches()) {
      String group = named.group(1);
      return named.group(2) == null && method.equals("DELETE")
          ? lead(leader -> leader.release(group).thenApply(_ -> Map.of("released", group)))
          : findFor(group, method, "/v1" + requireNonNullElse(named.group(2), "/cluster"), body);
    }
    if (method.equals("DELETE") && path.startsWith(MEMBER)) {
      Endpoint member = Addresses.parse(path.substring(MEMBER.length()));
      return changeMembers(() -> log.remove(member));
    }
    return switch (method + " " + path) {
      case "GET /v1/groups" -> new Action(Reach.LEADER_IF_ANY, insights::groups);
      case "GET /v1/sentinel" -> new Action(Reach.ANY_MEMBER, this::sentinel);
      case "GET /metrics" ->
          new Action(
              Reach.ANY_MEMBER,
              () -> Content.text(Metrics.CONTENT_TYPE, insights.metrics().toString()));
      case "GET /v1/members" -> new Action(Reach.ANY_MEMBER, log::group);
      case "POST /v1/members" -> add(Json.readRequest(body, ControllerGroup.Peer.class));
      default -> findFor(State.UNNAMED, method, path, body);
    };
  }

  private Action findFor(String group, String method, String path, byte[] body) {
    Matcher job = JOB.matcher(path);
    if (job.matches() && method.equals(job.group(2) == null ? "GET" : "POST")) {
      long id = Long.parseLong(job.group(1));
      return lead(
          leader ->
              job.group(2) == null
                  ? completedFuture(leader.of(group).job(id))
                  : leader.of(group).cancel(id));
    }
    return switch (method + " " + path) {
      case "GET /v1/cluster" -> new Action(Reach.LEADER_IF_ANY, () -> insights.status(group));
      case "GET /v1/overview" -> new Action(Reach.ANY_MEMBER, () -> insights.overview(group));
      case "GET /v1/findings" -> new Action(Reach.ANY_MEMBER, () -> insights.findings(group));
      case "GET /v1/events" -> new Action(Reach.LEADER_IF_ANY, () -> insights.events(group));
      case "GET /v1/activity" -> new Action(Reach.ANY_MEMBER, () -> insights.hour(group));
      case "GET /v1/settings" -> new Action(Reach.ANY_MEMBER, () -> insights.settings(group));
      case "GET /v1/users" -> new Action(Reach.ANY_MEMBER, () -> insights.users(group));
      case "GET /v1/slots/memory" ->
          new Action(Reach.ANY_MEMBER, () -> insights.slots(group, Measure.MEMORY));
      case "GET /v1/slots/load" ->
          new Action(Reach.ANY_MEMBER, () -> insights.slots(group, Measure.LOAD));
      case "POST /v1/plans" -> plan(group, Json.readRequest(body, Request.class));
      case "POST /v1/jobs" -> start(group, Json.readRequest(body, Start.class));
      case "GET /v1/jobs" -> lead(leader -> completedFuture(new JobList(leader.of(group).jobs())));
      default -> throw new Refusal(Refusal.Code.NOT_FOUND, "the API has no " + method + " " + path);
    };
  }

  private Action plan(String group, Request request) {
    return lead(leader -> leader.plan(group, request));
  }

  private Action start(String group, Start start) {
    Pace pace = start.pace();
    return lead(leader -> leader.start(group, start.plan(), pace));
  }

  private Map<String, Integer> sentinel() {
    if (sentinelPort == 0) {
      throw new Refusal(Refusal.Code.NOT_FOUND, "this member has no --sentinel-port");
    }
    return Map.of("port", sentinelPort);
  }

  private Action add(ControllerGroup.Peer member) {
    if (!admitsMembers) {
      throw Refusal.because(
          "this controller runs alone; restart it with its own address as --peers, to let others"
              + " join");
    }
    return changeMembers(() -> log.add(member));
  }

  private Action changeMembers(Runnable change) {
    return new Action(
        Reach.LEADER,
        () -> {
          change.run();
          return log.group();
        });
  }

  private <T> Action lead(Function<Coordinators, CompletableFuture<T>> question) {
    return new Action(Reach.LEADER, () -> backend.ask(question));
  }
}
