package io.baton.controller.http;

import static java.util.Objects.requireNonNullElse;

import io.baton.controller.model.Comparison;
import io.baton.controller.model.ControllerGroup;
import io.baton.controller.model.Event;
import io.baton.controller.model.GroupList;
import io.baton.controller.model.Job;
import io.baton.controller.model.Json;
import io.baton.controller.model.Pace;
import io.baton.controller.model.Plan;
import io.baton.controller.model.Refusal;
import io.baton.controller.model.Request;
import io.baton.controller.model.Start;
import io.baton.controller.model.State;
import io.baton.controller.model.Status;
import io.baton.doctor.Report;
import io.baton.net.Tls;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.net.ConnectException;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The API, for one thread. It goes on to other members when one fails. A call throws the
 * controller's {@link Refusal}, or an {@link IOException} if no member answers.
 */
public final class ControllerClient implements AutoCloseable {
  private static final String GROUPS = "/v1/groups";
  private static final Duration RETRY_PAUSE = Duration.ofMillis(200);

  private final List<Endpoint> members;
  private final Function<Endpoint, String> tokens;
  private final HttpSender transport;
  private final Duration patience;
  private String base = "/v1";

  private record SentinelPort(int port) {}

  private record JobList(List<Job.Summary> jobs) {}

  /** A call is repeated for as long as {@code patience} while there is no member or no leader. */
  public ControllerClient(List<Endpoint> members, String token, Duration patience) {
    this(members, token, null, patience);
  }

  /** The same, with TLS if that is given. */
  public ControllerClient(
      List<Endpoint> members, String token, @Nullable Tls tls, Duration patience) {
    this(members, _ -> token, tls, patience);
  }

  /** The same, with a token that is looked up for each request, and may be empty. */
  public ControllerClient(
      List<Endpoint> members,
      Function<Endpoint, String> tokens,
      @Nullable Tls tls,
      Duration patience) {
    this.members = new ArrayList<>(members);
    this.tokens = tokens;
    this.transport = new HttpSender(tls);
    this.patience = patience;
  }

  /** Makes all later calls about a named group. */
  public ControllerClient forGroup(String name) {
    State.requireName(name);
    base = GROUPS + "/" + name;
    return this;
  }

  public GroupList groups() throws IOException, InterruptedException {
    return call("GET", GROUPS, null, GroupList.class);
  }

  public void release(String name) throws IOException, InterruptedException {
    State.requireName(name);
    call("DELETE", GROUPS + "/" + name, null, Object.class);
  }

  public int sentinelPort() throws IOException, InterruptedException {
    return call("GET", "/v1/sentinel", null, SentinelPort.class).port();
  }

  public Status status() throws IOException, InterruptedException {
    return call("GET", base + "/cluster", null, Status.class);
  }

  public Report findings() throws IOException, InterruptedException {
    return call("GET", base + "/findings", null, Report.class);
  }

  /** Oldest first. */
  public List<Event> events() throws IOException, InterruptedException {
    return call("GET", base + "/events", null, Insights.Events.class).events();
  }

  public Comparison settings() throws IOException, InterruptedException {
    return call("GET", base + "/settings", null, Comparison.class);
  }

  public Comparison users() throws IOException, InterruptedException {
    return call("GET", base + "/users", null, Comparison.class);
  }

  public Plan plan(Request request) throws IOException, InterruptedException {
    return call("POST", base + "/plans", request, Plan.class);
  }

  public Job start(Plan plan, Pace pace) throws IOException, InterruptedException {
    return call(
        "POST",
        base + "/jobs",
        new Start(plan.id(), pace.parallel(), pace.bytesPerSecond()),
        Job.class);
  }

  public List<Job.Summary> jobs() throws IOException, InterruptedException {
    return call("GET", base + "/jobs", null, JobList.class).jobs();
  }

  public Job job(long id) throws IOException, InterruptedException {
    return call("GET", base + "/jobs/" + id, null, Job.class);
  }

  public Job cancel(long id) throws IOException, InterruptedException {
    return call("POST", base + "/jobs/" + id + "/cancel", null, Job.class);
  }

  /** The client also learns from this which other members it can turn to. */
  public ControllerGroup group() throws IOException, InterruptedException {
    ControllerGroup group = call("GET", "/v1/members", null, ControllerGroup.class);
    if (group.members().size() > 1) {
      group.members().stream()
          .map(ControllerGroup.Peer::address)
          .filter(known -> !members.contains(known))
          .forEach(members::add);
    }
    return group;
  }

  public ControllerGroup addMember(ControllerGroup.Peer member)
      throws IOException, InterruptedException {
    return call("POST", "/v1/members", member, ControllerGroup.class);
  }

  public ControllerGroup removeMember(Endpoint member) throws IOException, InterruptedException {
    return call("DELETE", "/v1/members/" + member, null, ControllerGroup.class);
  }

  private <T> T call(String method, String path, @Nullable Object body, Class<T> type)
      throws IOException, InterruptedException {
    var call = new HttpSender.Call(method, path, body == null ? new byte[0] : Json.write(body));
    long deadline = System.nanoTime() + patience.toNanos();
    Refusal unavailable = null;
    for (int tries = 1; ; tries++) {
      boolean last = tries >= members.size() && System.nanoTime() >= deadline;
      try {
        return ask(members.getFirst(), call, type);
      } catch (Refusal e) {
        if (e.code() != Refusal.Code.UNAVAILABLE || System.nanoTime() >= deadline) {
          throw e;
        }
        unavailable = e;
      } catch (IOException e) {
        if (last && unavailable != null) {
          throw unavailable;
        } else if (last) {
          throw e;
        }
      }
      Collections.rotate(members, -1);
      if (tries % members.size() == 0) {
        Thread.sleep(RETRY_PAUSE);
      }
    }
  }

  private <T> T ask(Endpoint member, HttpSender.Call call, Class<T> type)
      throws IOException, InterruptedException {
    HttpResponse<byte[]> response;
    try {
      String token = tokens.apply(member);
      response = transport.send(member, token, call, false).get();
      // A member that is only just starting may have made its token in the meantime.
      if (response.statusCode() == Refusal.Code.UNAUTHORIZED.status()
          && !tokens.apply(member).equals(token)) {
        response = transport.send(member, tokens.apply(member), call, false).get();
      }
    } catch (ExecutionException e) {
      String cause =
          e.getCause() instanceof ConnectException
              ? "cannot connect"
              : String.valueOf(requireNonNullElse(e.getCause(), e).getMessage());
      throw new IOException(
          "no controller answers at %s (%s); start one with `baton controller`, or name it with --controller"
              .formatted(member, cause),
          e);
    }
    try {
      if (response.statusCode() == 200) {
        return Json.readResponse(response.body(), type);
      }
      Refusal.Body refusal = Json.readResponse(response.body(), Refusal.Body.class);
      throw new Refusal(refusal.error(), refusal.message());
    } catch (IOException e) {
      throw new IOException(
          member
              + " does not answer as a controller of this release does (HTTP status "
              + response.statusCode()
              + ")",
          e);
    }
  }

  @Override
  public void close() {
    transport.close();
  }
}
