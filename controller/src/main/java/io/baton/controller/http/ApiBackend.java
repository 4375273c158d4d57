package io.baton.controller.http;

import io.baton.controller.job.Coordinator;
import io.baton.controller.model.Status;
import io.baton.controller.survey.ControllerSession;
import io.baton.net.Access;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** What the API asks of the member that it runs in. The calls block, and throw {@link Refusal}. */
public interface ApiBackend {
  boolean leads();

  /** How it reaches the nodes. */
  Access nodes();

  /** Puts a question to the coordinator, on its thread. */
  <T> T ask(Function<Coordinator, CompletableFuture<T>> question);

  /** Needs no leader, but may then lack the latest of the controller's own state. */
  Status status();

  /** Puts a question to the nodes, whoever leads. */
  <T> T observe(Function<ControllerSession, CompletableFuture<T>> question);
}
