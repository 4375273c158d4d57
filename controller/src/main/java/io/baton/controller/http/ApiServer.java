package io.baton.controller.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.baton.controller.model.ControllerGroup;
import io.baton.controller.model.Refusal;
import io.baton.net.HttpPort;
import io.baton.net.HttpPort.Request;
import io.baton.net.HttpPort.Response;
import io.baton.net.Tls;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.http.HttpResponse;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/** Serves the API. A member that does not lead passes requests on to the one that does. */
public final class ApiServer implements AutoCloseable {
  private static final int MAX_BODY_BYTES = 1 << 20;
  private static final int MAX_REQUESTS_AT_ONCE = 64;
  private static final Duration ELECTION_LIMIT = Duration.ofSeconds(5);
  private static final long POLL_MILLIS = 50;
  private static final String TEXT = "text/plain; charset=utf-8";
  private static final Pattern LOOPBACK_HOST =
      Pattern.compile("(?i)(localhost|127(\\.\\d+){3}|\\[[0:]+1])(:\\d+)?");

  /**
   * The port reads one byte beyond the largest allowed body, so that an oversized one can be
   * recognised.
   */
  private static final HttpPort.Limits LIMITS =
      new HttpPort.Limits(128, Duration.ofSeconds(30), MAX_BODY_BYTES + 1);

  private final HttpPort port;
  private final String token;
  private final String scheme;
  private final Logger logger;
  private final Semaphore capacity = new Semaphore(MAX_REQUESTS_AT_ONCE);
  private final HttpSender transport;
  private volatile @Nullable Stage stage;

  /** How far the member has got. */
  private sealed interface Stage {}

  /** It has no log yet. */
  private record Enrolling(ControllerGroup group, Supplier<String> whyNotReady) implements Stage {}

  private record Serving(ApiRoutes routes) implements Stage {}

  /** Takes the port, and answers nothing until {@link #serve} or {@link #serveWhileEnrolling}. */
  public ApiServer(InetSocketAddress address, String token, @Nullable Tls tls, Logger logger)
      throws IOException {
    try {
      this.port =
          HttpPort.bind(
              List.of(address.getAddress().getHostAddress()), address.getPort(), LIMITS, tls);
    } catch (IOException e) {
      throw new BindException(e.getMessage());
    }
    this.token = token;
    this.scheme = tls == null ? "http" : "https";
    this.logger = logger;
    this.transport = new HttpSender(tls);
  }

  /** Tells other members that this one is new, and anyone else what it is waiting for. */
  public void serveWhileEnrolling(ControllerGroup group, Supplier<String> whyNotReady) {
    enter(new Enrolling(group, whyNotReady));
  }

  public void serve(ApiRoutes routes) {
    enter(new Serving(routes));
  }

  private void enter(Stage next) {
    stage = next;
    port.serve(request -> handle(request, requireNonNull(stage)));
  }

  private Response handle(Request request, Stage current) {
    try {
      // The health check and the dashboard's files tell nothing of the cluster, and need no token.
      if (request.path().equals("/health") || request.path().equals("/ready")) {
        return health(current);
      }
      Optional<Content> asset = Assets.at(request.path());
      if (asset.isPresent()) {
        return respond(200, asset.get());
      }
      admit(request.headers());
      if (request.body().length > MAX_BODY_BYTES) {
        throw Refusal.invalid("a request may have %d bytes", MAX_BODY_BYTES);
      }
      return switch (current) {
        case Serving(ApiRoutes routes) -> answerIfRoom(request, routes);
        case Enrolling enrolling -> answerWhileEnrolling(request, enrolling);
      };
    } catch (Refusal refusal) {
      return refuse(refusal);
    } catch (InterruptedException e) {
      return refuse(new Refusal(Refusal.Code.UNAVAILABLE, "this member is stopping"));
    } catch (RuntimeException e) {
      logger.error("A request met a fault in the controller", e);
      return refuse(new Refusal(Refusal.Code.INTERNAL, "the controller met a fault: " + e));
    }
  }

  private static Response health(Stage current) {
    if (current instanceof Serving(ApiRoutes routes)
        && (routes.leads() || routes.group().leader() != null)) {
      return respond(200, Content.text(TEXT, routes.leads() ? "leading\n" : "following\n"));
    }
    return respond(503, Content.text(TEXT, "no quorum\n"));
  }

  /**
   * Checks the token. If none is configured, it still refuses requests that a browser sends for
   * another website.
   */
  private void admit(Map<String, String> headers) {
    if (token.isEmpty()) {
      String host = headers.getOrDefault("Host", "localhost");
      String origin = headers.get("Origin");
      String site = headers.getOrDefault("Sec-Fetch-Site", "none");
      if (!LOOPBACK_HOST.matcher(host).matches()
          || !(site.equals("none") || site.equals("same-origin"))
          || (origin != null && !origin.equals(scheme + "://" + host))) {
        throw new Refusal(
            Refusal.Code.UNAUTHORIZED,
            "without a token, the controller answers only as localhost or 127.0.0.1, and no web"
                + " page but its own");
      }
      return;
    }
    byte[] presented = headers.getOrDefault("Authorization", "").getBytes(UTF_8);
    if (!MessageDigest.isEqual(presented, ("Bearer " + token).getBytes(UTF_8))) {
      throw new Refusal(
          Refusal.Code.UNAUTHORIZED,
          "the token is missing or wrong; pass --token-file, or set BATON_CONTROLLER_TOKEN. A"
              + " controller that made its own token names the file in its log");
    }
  }

  private static Response answerWhileEnrolling(Request request, Enrolling enrolling) {
    if (request.method().equals("GET") && request.path().equals("/v1/members")) {
      return respond(200, Content.of(enrolling.group));
    }
    throw new Refusal(Refusal.Code.UNAVAILABLE, enrolling.whyNotReady.get());
  }

  private Response answerIfRoom(Request request, ApiRoutes routes) throws InterruptedException {
    if (!capacity.tryAcquire()) {
      throw new Refusal(
          Refusal.Code.UNAVAILABLE,
          "the controller has " + MAX_REQUESTS_AT_ONCE + " requests in hand");
    }
    try {
      return answer(request, routes);
    } finally {
      capacity.release();
    }
  }

  private Response answer(Request request, ApiRoutes routes) throws InterruptedException {
    ApiRoutes.Action action = routes.find(request.method(), request.path(), request.body());
    var call = new HttpSender.Call(request.method(), request.path(), request.body());
    boolean forwarded = request.headers().containsKey(HttpSender.FORWARDED);
    long deadline = System.nanoTime() + ELECTION_LIMIT.toNanos();
    while (action.reach() != ApiRoutes.Reach.ANY_MEMBER && !routes.leads()) {
      Optional<HttpResponse<byte[]>> passed =
          forwarded ? Optional.empty() : askLeader(routes, call);
      if (passed.isPresent()) {
        return respond(
            passed.get().statusCode(), new Content(HttpSender.JSON, passed.get().body()));
      }
      if (action.reach() == ApiRoutes.Reach.LEADER_IF_ANY) {
        break;
      }
      if (forwarded || System.nanoTime() > deadline) {
        throw noQuorum(routes.group());
      }
      Thread.sleep(POLL_MILLIS);
    }
    return respond(200, Content.of(action.answer().get()));
  }

  /** Gives up as soon as that member is deposed. Every request may safely be repeated. */
  private Optional<HttpResponse<byte[]>> askLeader(ApiRoutes routes, HttpSender.Call call)
      throws InterruptedException {
    Endpoint leader = routes.group().leader();
    if (leader == null) {
      return Optional.empty();
    }
    CompletableFuture<HttpResponse<byte[]>> response = transport.send(leader, token, call, true);
    while (true) {
      try {
        return Optional.of(response.get(POLL_MILLIS, TimeUnit.MILLISECONDS))
            .filter(
                answer ->
                    answer.statusCode() != Refusal.Code.UNAVAILABLE.status()
                        || (leader.equals(routes.group().leader()) && !routes.leads()));
      } catch (ExecutionException e) {
        return Optional.empty();
      } catch (TimeoutException e) {
        if (!leader.equals(routes.group().leader())) {
          response.cancel(true);
          return Optional.empty();
        }
      }
    }
  }

  private static Refusal noQuorum(ControllerGroup group) {
    String members =
        group.members().stream().map(member -> member.address().toString()).collect(joining(", "));
    return new Refusal(
        Refusal.Code.UNAVAILABLE,
        "the controller has no quorum, and changes nothing until %d of its members (%s) run, reach each other and have the same token; the cluster serves on"
            .formatted(group.members().size() / 2 + 1, members));
  }

  private static Response refuse(Refusal refusal) {
    return respond(refusal.code().status(), Content.of(refusal.body()));
  }

  private static Response respond(int status, Content content) {
    Map<String, String> headers = new HashMap<>();
    headers.put("Content-Type", content.type());
    headers.put("Content-Security-Policy", Assets.POLICY);
    headers.put("X-Content-Type-Options", "nosniff");
    headers.put("Cache-Control", "no-store");
    if (status == Refusal.Code.UNAUTHORIZED.status()) {
      headers.put("WWW-Authenticate", "Bearer");
    }
    return new Response(status, headers, content.bytes());
  }

  @Override
  public void close() {
    port.close();
    transport.close();
  }
}
