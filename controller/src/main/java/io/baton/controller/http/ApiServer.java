package io.baton.controller.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import io.baton.controller.model.Group;
import io.baton.controller.model.Refusal;
import io.baton.net.Tls;
import io.baton.protocol.runtime.Endpoint;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.http.HttpResponse;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/** Serves the API. A member that does not lead passes requests on to the one that does. */
public final class ApiServer implements AutoCloseable {
  private static final int MAX_BODY_BYTES = 1 << 20;
  private static final int MAX_REQUESTS_AT_ONCE = 64;
  private static final Duration ELECTION_LIMIT = Duration.ofSeconds(5);
  private static final long POLL_MILLIS = 50;
  private static final Pattern LOOPBACK_HOST =
      Pattern.compile("(?i)(localhost|127(\\.\\d+){3}|\\[[0:]+1])(:\\d+)?");

  private final HttpServer server;
  private final String token;
  private final Logger logger;
  private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
  private final Semaphore capacity = new Semaphore(MAX_REQUESTS_AT_ONCE);
  private final Transport transport;
  private boolean serving;

  /** Takes the port, and answers nothing until {@link #serve}. */
  public ApiServer(InetSocketAddress address, String token, @Nullable Tls tls, Logger logger)
      throws IOException {
    try {
      this.server = tls == null ? HttpServer.create(address, 0) : secured(address, tls);
    } catch (IOException e) {
      throw cannotListen(address, e);
    }
    this.token = token;
    this.logger = logger;
    this.transport = new Transport(token, tls);
  }

  private static HttpServer secured(InetSocketAddress address, Tls tls) throws IOException {
    HttpsServer secured = HttpsServer.create(address, 0);
    secured.setHttpsConfigurator(
        new HttpsConfigurator(tls.context()) {
          @Override
          public void configure(HttpsParameters parameters) {
            parameters.setSSLParameters(tls.parameters());
          }
        });
    return secured;
  }

  public static BindException cannotListen(InetSocketAddress address, IOException cause) {
    return new BindException(
        "cannot listen on "
            + address.getHostString()
            + ":"
            + address.getPort()
            + ": "
            + cause.getMessage());
  }

  public void serve(Routes routes) {
    server.createContext("/", exchange -> handle(exchange, routes));
    server.setExecutor(threads);
    server.start();
    serving = true;
  }

  private void handle(HttpExchange exchange, Routes routes) throws IOException {
    try (exchange) {
      try {
        if (answerOpenly(exchange, routes)) {
          return;
        }
        admit(exchange.getRequestHeaders());
        byte[] body = readBody(exchange);
        if (!capacity.tryAcquire()) {
          throw new Refusal(
              Refusal.Code.UNAVAILABLE,
              "the controller has " + MAX_REQUESTS_AT_ONCE + " requests in hand");
        }
        try {
          answer(exchange, routes, body);
        } finally {
          capacity.release();
        }
      } catch (Refusal refusal) {
        refuse(exchange, refusal);
      } catch (InterruptedException e) {
        refuse(exchange, new Refusal(Refusal.Code.UNAVAILABLE, "this member is stopping"));
      } catch (RuntimeException e) {
        logger.error("A request met a fault in the controller", e);
        refuse(exchange, new Refusal(Refusal.Code.INTERNAL, "the controller met a fault: " + e));
      }
    }
  }

  /** The dashboard's files and the health check tell nothing of the cluster, and need no token. */
  private static boolean answerOpenly(HttpExchange exchange, Routes routes) throws IOException {
    String path = exchange.getRequestURI().getPath();
    if (path.equals("/health")) {
      boolean led = routes.leads() || routes.group().leader() != null;
      String state = routes.leads() ? "leading" : led ? "following" : "no quorum";
      respond(exchange, led ? 200 : 503, Content.text("text/plain; charset=utf-8", state + "\n"));
      return true;
    }
    Optional<Content> asset = Assets.at(path);
    if (asset.isPresent()) {
      respond(exchange, 200, asset.get());
    }
    return asset.isPresent();
  }

  /** Without a token, it must at least not be another website that sends the request. */
  private void admit(Headers headers) {
    if (token.isEmpty()) {
      String host = requireNonNullElse(headers.getFirst("Host"), "localhost");
      String origin = headers.getFirst("Origin");
      String site = requireNonNullElse(headers.getFirst("Sec-Fetch-Site"), "none");
      if (!LOOPBACK_HOST.matcher(host).matches()
          || !(site.equals("none") || site.equals("same-origin"))
          || (origin != null
              && !origin.equals((server instanceof HttpsServer ? "https://" : "http://") + host))) {
        throw new Refusal(
            Refusal.Code.UNAUTHORIZED,
            "without a token, the controller answers only as localhost or 127.0.0.1, and no web"
                + " page but its own");
      }
      return;
    }
    byte[] presented = requireNonNullElse(headers.getFirst("Authorization"), "").getBytes(UTF_8);
    if (!MessageDigest.isEqual(presented, ("Bearer " + token).getBytes(UTF_8))) {
      throw new Refusal(
          Refusal.Code.UNAUTHORIZED,
          "the token is missing or wrong; pass --token-file, or set BATON_CONTROLLER_TOKEN");
    }
  }

  private static byte[] readBody(HttpExchange exchange) throws IOException {
    byte[] body = exchange.getRequestBody().readNBytes(MAX_BODY_BYTES + 1);
    if (body.length > MAX_BODY_BYTES) {
      throw Refusal.invalid("a request may have %d bytes", MAX_BODY_BYTES);
    }
    return body;
  }

  private void answer(HttpExchange exchange, Routes routes, byte[] body)
      throws IOException, InterruptedException {
    String method = exchange.getRequestMethod();
    String path = exchange.getRequestURI().getPath();
    Routes.Action action = routes.find(method, path, body);
    boolean forwarded = exchange.getRequestHeaders().containsKey(Transport.FORWARDED);
    long deadline = System.nanoTime() + ELECTION_LIMIT.toNanos();
    while (action.reach() != Routes.Reach.ANY_MEMBER && !routes.leads()) {
      Optional<HttpResponse<byte[]>> passed =
          forwarded ? Optional.empty() : askLeader(routes, new Transport.Call(method, path, body));
      if (passed.isPresent()) {
        respond(
            exchange, passed.get().statusCode(), new Content(Transport.JSON, passed.get().body()));
        return;
      }
      if (action.reach() == Routes.Reach.LEADER_IF_ANY) {
        break;
      }
      if (forwarded || System.nanoTime() > deadline) {
        throw noQuorum(routes.group());
      }
      Thread.sleep(POLL_MILLIS);
    }
    respond(exchange, 200, Content.of(action.answer().get()));
  }

  /** Gives up as soon as that member is deposed. Every request may safely be repeated. */
  private Optional<HttpResponse<byte[]>> askLeader(Routes routes, Transport.Call call)
      throws InterruptedException {
    Endpoint leader = routes.group().leader();
    if (leader == null) {
      return Optional.empty();
    }
    CompletableFuture<HttpResponse<byte[]>> response = transport.send(leader, call, true);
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

  private static Refusal noQuorum(Group group) {
    String members =
        group.members().stream().map(member -> member.address().toString()).collect(joining(", "));
    return new Refusal(
        Refusal.Code.UNAVAILABLE,
        "the controller has no quorum, and changes nothing until %d of its members (%s) run and reach each other; the cluster serves on"
            .formatted(group.members().size() / 2 + 1, members));
  }

  private static void refuse(HttpExchange exchange, Refusal refusal) throws IOException {
    if (refusal.code() == Refusal.Code.UNAUTHORIZED) {
      exchange.getResponseHeaders().set("WWW-Authenticate", "Bearer");
    }
    respond(exchange, refusal.code().status(), Content.of(refusal.body()));
  }

  private static void respond(HttpExchange exchange, int status, Content content)
      throws IOException {
    boolean bodiless = exchange.getRequestMethod().equals("HEAD");
    Headers headers = exchange.getResponseHeaders();
    headers.set("Content-Type", content.type());
    headers.set("Content-Security-Policy", Assets.POLICY);
    headers.set("X-Content-Type-Options", "nosniff");
    headers.set("Cache-Control", "no-store");
    exchange.sendResponseHeaders(status, bodiless ? -1 : content.bytes().length);
    if (!bodiless) {
      exchange.getResponseBody().write(content.bytes());
    }
  }

  @Override
  public void close() {
    if (!serving) {
      server.start(); // Only its thread gives the port back.
    }
    server.stop(0);
    threads.shutdownNow();
    transport.close();
  }
}
