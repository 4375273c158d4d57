package io.baton.proxy.gateway;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.baton.protocol.resp.RespWriter;
import io.baton.proxy.backend.Frames;
import io.baton.proxy.backend.ProxyEnvironment;
import io.baton.remote.Question;
import io.baton.runtime.Endpoint;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Decides when the connections to a former primary are closed. */
final class DrainPolicy {
  private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);
  private static final long ANSWER_MILLIS = 5000;
  private static final byte[] INFO = RespWriter.encode("INFO", "replication");

  private final ProxyEnvironment environment;
  private final GatewayOptions options;
  private final Map<Endpoint, CompletableFuture<Boolean>> questions = new HashMap<>();

  DrainPolicy(ProxyEnvironment environment, GatewayOptions options) {
    this.environment = environment;
    this.options = options;
  }

  long timeoutMillis() {
    return requireNonNullElse(options.drainTimeout(), DEFAULT_TIMEOUT).toMillis();
  }

  /** Whether they stay for another timeout: by default they do while the node forwards. */
  CompletableFuture<Boolean> keeps(Endpoint node) {
    return options.drainTimeout() == null
        ? questions.computeIfAbsent(node, this::askIfItForwards)
        : completedFuture(false);
  }

  private CompletableFuture<Boolean> askIfItForwards(Endpoint node) {
    var answer = new CompletableFuture<Boolean>();
    var _ =
        new Question(
            options.access().credentials().presentedBy(environment.dialer()),
            environment.scheduler(),
            node,
            ANSWER_MILLIS,
            INFO,
            reply -> {
              questions.remove(node);
              answer.complete(Frames.info(reply).text("forwarding").equals("1"));
            });
    return answer;
  }
}
