package io.baton.controller.http;

import io.baton.controller.job.Coordinators;
import io.baton.controller.model.State;
import io.baton.controller.model.Status;
import io.baton.controller.survey.ControllerSession;
import io.baton.controller.survey.Timeline;
import io.baton.net.Access;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** What the API asks of the member that it runs in. The calls block, and throw {@link Refusal}. */
public interface ApiBackend {
  boolean leads();

  /** How it reaches the nodes. */
  Access nodes();

  /** Puts a question to the coordinators, on their thread. */
  <T> T ask(Function<Coordinators, CompletableFuture<T>> question);

  /** Needs no leader, but may then lack the latest of the controller's own state. */
  List<Status> status(List<State> states);

  /** Puts a question to the nodes, whoever leads. */
  <T> T observe(Function<ControllerSession, CompletableFuture<T>> question);

  /** The last hour, as this member saw it, under a name that has been resolved. */
  List<Timeline.Point> timeline(String name);
}
