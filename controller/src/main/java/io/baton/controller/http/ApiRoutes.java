package io.baton.controller.http;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.baton.controller.job.Coordinator;
import io.baton.controller.model.Addresses;
import io.baton.controller.model.ControllerGroup;
import io.baton.controller.model.Job;
import io.baton.controller.model.Json;
import io.baton.controller.model.Measure;
import io.baton.controller.model.Pace;
import io.baton.controller.model.Refusal;
import io.baton.controller.model.Request;
import io.baton.controller.model.Start;
import io.baton.controller.raft.RaftLog;
import io.baton.net.Metrics;
import io.baton.runtime.Endpoint;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The resources of version 1 of the API. */
public final class ApiRoutes {
  private static final Pattern JOB = Pattern.compile("/v1/jobs/(\\d{1,18})(/cancel)?");
  private static final String MEMBER = "/v1/members/";

  private final ApiBackend backend;
  private final RaftLog log;
  private final Insights insights;
  private final boolean admitsMembers;

  /** Who can answer a request. */
  enum Reach {
    ANY_MEMBER,
    LEADER_IF_ANY,
    LEADER
  }

  /** A request that has been understood. */
  record Action(Reach reach, Supplier<Object> answer) {}

  private record JobList(List<Job.Summary> jobs) {}

  public ApiRoutes(ApiBackend backend, RaftLog log, boolean admitsMembers) {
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
    Matcher job = JOB.matcher(path);
    if (job.matches() && method.equals(job.group(2) == null ? "GET" : "POST")) {
      long id = Long.parseLong(job.group(1));
      return lead(
          leader -> job.group(2) == null ? completedFuture(leader.job(id)) : leader.cancel(id));
    }
    if (method.equals("DELETE") && path.startsWith(MEMBER)) {
      Endpoint member = Addresses.parse(path.substring(MEMBER.length()));
      return changeMembers(() -> log.remove(member));
    }
    return switch (method + " " + path) {
      case "GET /v1/cluster" -> new Action(Reach.LEADER_IF_ANY, backend::status);
      case "GET /v1/overview" -> new Action(Reach.ANY_MEMBER, insights::overview);
      case "GET /v1/findings" -> new Action(Reach.ANY_MEMBER, insights::findings);
      case "GET /v1/slots/memory" ->
          new Action(Reach.ANY_MEMBER, () -> insights.slots(Measure.MEMORY));
      case "GET /v1/slots/load" -> new Action(Reach.ANY_MEMBER, () -> insights.slots(Measure.LOAD));
      case "GET /metrics" ->
          new Action(
              Reach.ANY_MEMBER,
              () -> Content.text(Metrics.CONTENT_TYPE, insights.metrics().toString()));
      case "POST /v1/plans" -> plan(Json.readRequest(body, Request.class));
      case "POST /v1/jobs" -> start(Json.readRequest(body, Start.class));
      case "GET /v1/jobs" -> lead(leader -> completedFuture(new JobList(leader.jobs())));
      case "GET /v1/members" -> new Action(Reach.ANY_MEMBER, log::group);
      case "POST /v1/members" -> add(Json.readRequest(body, ControllerGroup.Peer.class));
      default -> throw new Refusal(Refusal.Code.NOT_FOUND, "the API has no " + method + " " + path);
    };
  }

  private Action plan(Request request) {
    return lead(leader -> leader.plan(request));
  }

  private Action start(Start start) {
    Pace pace = start.pace();
    return lead(leader -> leader.start(start.plan(), pace));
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

  private <T> Action lead(Function<Coordinator, CompletableFuture<T>> question) {
    return new Action(Reach.LEADER, () -> backend.ask(question));
  }
}
