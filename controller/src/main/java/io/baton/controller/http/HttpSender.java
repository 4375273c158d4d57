package io.baton.controller.http;

import static java.util.concurrent.CompletableFuture.failedFuture;

import io.baton.net.Tls;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Sends requests to members, for clients and for a member that passes one on to the leader. */
final class HttpSender implements AutoCloseable {
  /** Marks a request that has been passed on once, and must not be again. */
  static final String FORWARDED = "Baton-Forwarded";

  static final String JSON = "application/json";

  private static final Duration CONNECT_LIMIT = Duration.ofSeconds(3);

  private final String scheme;
  private final HttpClient http;

  /** A request, apart from where it goes. */
  static final class Call {
    private final String method;
    private final String path;
    private final byte[] body;

    Call(String method, String path, byte[] body) {
      this.method = method;
      this.path = path;
      this.body = body;
    }

    /**
     * The timeout is long for requests that make the leader ask every node, and short for those
     * that only read its log.
     */
    private Duration limit() {
      return Duration.ofSeconds(
          method.equals("GET") && !path.matches(".*/(cluster|groups)") ? 15 : 60);
    }
  }

  HttpSender(@Nullable Tls tls) {
    this.scheme = tls == null ? "http" : "https";
    HttpClient.Builder builder =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .connectTimeout(CONNECT_LIMIT);
    this.http = (tls == null ? builder : builder.sslContext(tls.context())).build();
  }

  CompletableFuture<HttpResponse<byte[]>> send(
      Endpoint member, String token, Call call, boolean forwarded) {
    URI uri;
    try {
      uri = new URI(scheme, null, member.host(), member.port(), call.path, null, null);
    } catch (URISyntaxException e) {
      return failedFuture(new IOException("that is not a valid address", e));
    }
    HttpRequest.Builder request =
        HttpRequest.newBuilder(uri)
            .timeout(call.limit())
            .header("Content-Type", JSON)
            .method(call.method, HttpRequest.BodyPublishers.ofByteArray(call.body));
    if (!token.isEmpty()) {
      request.header("Authorization", "Bearer " + token);
    }
    if (forwarded) {
      request.header(FORWARDED, "yes");
    }
    return http.sendAsync(request.build(), HttpResponse.BodyHandlers.ofByteArray());
  }

  @Override
  public void close() {
    http.shutdownNow();
  }
}
