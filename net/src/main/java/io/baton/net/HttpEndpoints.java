package io.baton.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.net.HttpPort.Request;
import io.baton.net.HttpPort.Response;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Pages for load balancers and monitors. They are made on a loop, so a stuck loop fails them. */
public final class HttpEndpoints {
  private static final long ANSWER_SECONDS = 2;
  private static final String PLAIN_TEXT = "text/plain; charset=utf-8";

  /** The connections fit among the descriptors that a node keeps back from its clients. */
  private static final HttpPort.Limits LIMITS = new HttpPort.Limits(32, Duration.ofSeconds(10), 0);

  private final Executor loop;
  private final Map<String, Supplier<Page>> pages;
  private final BooleanSupplier protectedMode;

  /** Plain text, with the status 200 or 503. */
  public record Page(boolean healthy, String type, Supplier<String> text) {
    public static final Page WARMING_UP = new Page(false, "warming_up");

    public Page(boolean healthy, String line) {
      this(healthy, PLAIN_TEXT, () -> line + "\n");
    }

    /** The figures are turned into text off the loop. */
    public Page(Metrics metrics) {
      this(true, Metrics.CONTENT_TYPE, metrics::toString);
    }
  }

  /** Pages by their paths, for anyone. */
  public HttpEndpoints(Executor loop, Map<String, Supplier<Page>> pages) {
    this(loop, pages, () -> false);
  }

  /** The same, but only for loopback addresses while the loop says that protected mode applies. */
  public HttpEndpoints(
      Executor loop, Map<String, Supplier<Page>> pages, BooleanSupplier protectedMode) {
    this.loop = loop;
    this.pages = pages;
    this.protectedMode = protectedMode;
  }

  /** Serves the pages until the result is closed. The hosts are as for {@link ServerPort#bind}. */
  public HttpPort serve(List<String> hosts, int port) throws IOException {
    try {
      HttpPort http = HttpPort.bind(hosts, port, LIMITS, null);
      http.serve(this::answer);
      return http;
    } catch (IOException e) {
      throw new IOException(e.getMessage() + " (for HTTP)", e);
    }
  }

  Response answer(Request request) {
    Supplier<Page> maker = pages.get(request.path());
    if (maker == null) {
      return Response.text(404, "The pages are " + new TreeSet<>(pages.keySet()));
    }
    boolean local = request.client().isLoopbackAddress();
    Supplier<Optional<Page>> ifAllowed =
        () -> local || !protectedMode.getAsBoolean() ? Optional.of(maker.get()) : Optional.empty();
    try {
      return CompletableFuture.supplyAsync(ifAllowed, loop)
          .get(ANSWER_SECONDS, TimeUnit.SECONDS)
          .map(HttpEndpoints::render)
          .orElseGet(
              () ->
                  Response.text(
                      403,
                      "Baton is in protected mode and answers only its own machine. Give the"
                          + " default user a password, or set protected-mode to no."));
    } catch (ExecutionException | TimeoutException | InterruptedException e) {
      return Response.text(503, "not answering");
    }
  }

  private static Response render(Page page) {
    return new Response(
        page.healthy ? 200 : 503,
        Map.of("Content-Type", page.type),
        page.text.get().getBytes(UTF_8));
  }
}
