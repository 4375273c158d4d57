package io.baton.controller.job;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.baton.controller.model.Entry;
import io.baton.controller.model.Event;
import io.baton.controller.model.State;
import io.baton.controller.survey.ControllerSession;
import io.baton.controller.survey.RetryableException;
import io.baton.protocol.peer.InfoFields;
import io.baton.remote.topology.NodeRef;
import io.baton.remote.topology.TopologyView;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Puts on record what happens to the nodes without a job. It runs while this member leads. */
public final class Chronicler {
  private static final long TICK_MILLIS = 1000;

  private final ControllerSession session;
  private final Journal journal;
  private final Map<String, Witness> witnesses = new HashMap<>();
  private final Set<String> looking = new HashSet<>();

  /** The journal is that of the whole controller. It stops when the session is closed. */
  public Chronicler(ControllerSession session, Journal journal) {
    this.session = session;
    this.journal = journal;
  }

  public void start() {
    session.later(TICK_MILLIS, this::tick);
  }

  private void tick() {
    Map<String, State> managed = journal.state().managed();
    witnesses.keySet().retainAll(managed.keySet());
    managed.forEach(
        (name, state) -> {
          if (looking.add(name)) {
            Witness witness = witnesses.computeIfAbsent(name, Witness::new);
            var _ =
                look(state)
                    .thenCompose(look -> record(name, witness, look))
                    .whenComplete((_, failure) -> looked(name, failure));
          }
        });
    start();
  }

  private CompletableFuture<Witness.Look> look(State state) {
    CompletableFuture<Optional<TopologyView>> cluster =
        state.group() == null
            ? RetryableException.tolerate(session.nodes().anyView(state.nodes()))
            : completedFuture(Optional.empty());
    Map<NodeRef, InfoFields> answers = new LinkedHashMap<>();
    Map<NodeRef, String> silent = new LinkedHashMap<>();
    return cluster.thenCompose(
        view ->
            ControllerSession.forEach(
                    view.map(TopologyView::refs).orElse(state.nodes()),
                    node ->
                        RetryableException.recover(
                            session
                                .nodes()
                                .info(node.address(), "INFO", "server", "replication")
                                .thenApply(info -> answers.put(node, info) == null),
                            failure -> completedFuture(silent.put(node, failure.reason()) == null)))
                .thenApply(
                    _ ->
                        new Witness.Look(
                            session.clock().wallMillis(), view.orElse(null), answers, silent)));
  }

  private CompletableFuture<?> record(String name, Witness witness, Witness.Look look) {
    State state = journal.state();
    List<Event> events =
        state.of(name).nodes().isEmpty()
            ? List.of()
            : witness.tell(look, state.of(name), state.eventsOf(name));
    return ControllerSession.forEach(
        events,
        event -> {
          session.log().info("{}", event.text());
          return journal.append(new Entry.Happened(event));
        });
  }

  private void looked(String name, @Nullable Throwable failure) {
    looking.remove(name);
    if (failure != null) {
      session
          .log()
          .error(
              "The record of events met a fault in the controller",
              RetryableException.unwrap(failure));
    }
  }
}
