package io.baton.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** Pages for load balancers and monitors. They are made on a loop, so a stuck loop fails them. */
public final class HttpEndpoints implements AutoCloseable {
  private static final long ANSWER_SECONDS = 2;
  private static final String PLAIN_TEXT = "text/plain; charset=utf-8";

  private final EventLoop loop;
  private final Map<String, Supplier<Page>> pages;
  private final List<HttpServer> servers = new ArrayList<>();
  private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();

  /** Plain text, with the status 200 or 503. */
  public record Page(boolean healthy, String type, Supplier<String> text) {
    public Page(boolean healthy, String line) {
      this(healthy, PLAIN_TEXT, () -> line + "\n");
    }

    /** The figures are turned into text off the loop. */
    public Page(Metrics metrics) {
      this(true, Metrics.CONTENT_TYPE, metrics::toString);
    }
  }

  private HttpEndpoints(EventLoop loop, Map<String, Supplier<Page>> pages) {
    this.loop = loop;
    this.pages = pages;
  }

  /** Serves pages by their paths, on the addresses that another port listens on. */
  public static HttpEndpoints beside(
      ServerPort other, int port, EventLoop loop, Map<String, Supplier<Page>> pages)
      throws IOException {
    var endpoints = new HttpEndpoints(loop, pages);
    try {
      for (InetAddress address : other.listeningAddresses()) {
        endpoints.listen(new InetSocketAddress(address, port));
      }
      return endpoints;
    } catch (IOException e) {
      endpoints.close();
      throw new IOException("cannot listen on port " + port + " (for HTTP): " + e.getMessage(), e);
    }
  }

  private void listen(InetSocketAddress address) throws IOException {
    HttpServer server = HttpServer.create(address, 0, "/", this::handle);
    server.setExecutor(threads);
    server.start();
    servers.add(server);
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      Supplier<Page> maker = pages.get(exchange.getRequestURI().getPath());
      if (maker == null) {
        respond(exchange, 404, new Page(false, "The pages are " + new TreeSet<>(pages.keySet())));
        return;
      }
      try {
        Page page =
            CompletableFuture.supplyAsync(maker, loop).get(ANSWER_SECONDS, TimeUnit.SECONDS);
        respond(exchange, page.healthy ? 200 : 503, page);
      } catch (ExecutionException | TimeoutException | InterruptedException e) {
        respond(exchange, 503, new Page(false, "not answering"));
      }
    }
  }

  private static void respond(HttpExchange exchange, int status, Page page) throws IOException {
    byte[] body = page.text.get().getBytes(UTF_8);
    boolean bodiless = exchange.getRequestMethod().equals("HEAD");
    exchange.getResponseHeaders().set("Content-Type", page.type);
    exchange.sendResponseHeaders(status, bodiless ? -1 : body.length);
    if (!bodiless) {
      exchange.getResponseBody().write(body);
    }
  }

  @Override
  public void close() {
    servers.forEach(server -> server.stop(0));
    threads.shutdownNow();
  }
}
