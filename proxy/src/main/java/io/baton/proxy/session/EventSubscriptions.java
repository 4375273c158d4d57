package io.baton.proxy.session;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.baton.protocol.resp.Reply;
import io.baton.proxy.backend.Backend;
import io.baton.remote.topology.SlotMap;
import io.baton.runtime.Endpoint;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * A client's keyspace notifications in a cluster. Each node announces only its own keys, so the
 * proxy listens on all, also on those that may come to serve keys later.
 */
final class EventSubscriptions implements SubscriberConnection.Listener {
  private static final String DIRECTIVE = "notify-keyspace-events";

  private final Backend backend;
  private final ProxySession session;
  private final BiConsumer<Topic, List<Reply>> onEvent;
  private final Set<Topic> topics = new LinkedHashSet<>();
  private final Map<Endpoint, SubscriberConnection> connections = new LinkedHashMap<>();

  /** The nodes that have confirmed every topic that the client has been promised. */
  private final Set<Endpoint> listening = new HashSet<>();

  /** Former primaries that have not answered since, and so may have failed with events unsent. */
  private final Set<Endpoint> unsettled = new HashSet<>();

  private SlotMap routes;

  EventSubscriptions(ProxySession session, BiConsumer<Topic, List<Reply>> onEvent) {
    this.session = session;
    this.backend = session.dispatcher().backend();
    this.onEvent = onEvent;
    this.routes = backend.routes();
  }

  /** {@code onAnswer} is given a primary's error, if there is one. */
  void subscribe(Topic topic, Consumer<Optional<Reply.Failure>> onAnswer) {
    routes = topics.isEmpty() ? backend.routes() : routes;
    connectToAll();
    topics.add(topic);
    List<CompletableFuture<Optional<Reply.Failure>>> answers = new ArrayList<>();
    connections.forEach(
        (node, connection) -> {
          var answer = new CompletableFuture<Optional<Reply.Failure>>();
          connection.subscribe(topic, answer::complete);
          if (backend.routes().isPrimary(node)) {
            answers.add(answer);
          }
        });
    var _ =
        Futures.all(answers)
            .thenAccept(
                errors -> {
                  Optional<Reply.Failure> error =
                      errors.stream().flatMap(Optional::stream).findFirst();
                  error.ifPresent(_ -> unsubscribe(topic));
                  onAnswer.accept(error);
                });
  }

  void unsubscribe(Topic topic) {
    if (topics.remove(topic)) {
      for (SubscriberConnection connection : connections.values()) {
        var _ = connection.unsubscribe(topic);
      }
      if (topics.isEmpty()) {
        close();
      }
    }
  }

  void close() {
    topics.clear();
    connections.values().forEach(SubscriberConnection::close);
    connections.clear();
    listening.clear();
    unsettled.clear();
  }

  void timePassed(long millis) {
    List.copyOf(connections.values())
        .forEach(each -> each.timePassed(millis, backend.timeoutMillis()));
    if (!topics.isEmpty()) {
      connectToAll();
    }
  }

  /** Returns whether events may have been missed. */
  boolean rerouted() {
    SlotMap before = routes;
    routes = backend.routes();
    connections.forEach(
        (node, connection) -> {
          if (before.isPrimary(node) && !routes.isPrimary(node) && unsettled.add(node)) {
            connection.whenCaughtUp(() -> unsettled.remove(node));
          }
        });
    return !topics.isEmpty()
        && routes.shards().stream()
            .map(SlotMap.Route::primary)
            .anyMatch(node -> !before.isPrimary(node) && !wasHeard(node));
  }

  @Override
  public void message(SubscriberConnection source, Topic topic, List<Reply> push) {
    if (Topic.isEvent(push) && (source.isRelay() || backend.routes().isPrimary(source.node()))) {
      onEvent.accept(topic, push);
    }
  }

  @Override
  public void unsubscribed(SubscriberConnection source, Topic topic) {}

  @Override
  public void lost(SubscriberConnection source) {
    connections.remove(source.node(), source);
    if (listening.remove(source.node())
        && (unsettled.contains(source.node()) || backend.routes().isPrimary(source.node()))) {
      session.subscriptions().endForGap();
    }
  }

  /** Other servers' replicas repeat their primary's events, so theirs are passed over. */
  private boolean wasHeard(Endpoint node) {
    return listening.contains(node) && requireNonNull(connections.get(node)).isRelay();
  }

  private void connectToAll() {
    for (Endpoint node : backend.routes().nodes()) {
      if (!connections.containsKey(node)) {
        var connection =
            new SubscriberConnection(backend, node, session.dispatcher().profile(), this);
        connections.put(node, connection);
        topics.forEach(topic -> connection.subscribe(topic, _ -> {}));
        if (topics.isEmpty()) {
          connection.whenCaughtUp(() -> listening.add(node));
        } else {
          var _ =
              inheritSelection(connection)
                  .thenRun(() -> connection.whenCaughtUp(() -> listening.add(node)));
        }
      }
    }
  }

  /**
   * An application chooses its events once, with CONFIG SET. A node that joins or restarts with
   * none gets a primary's choice, if the subscriber has the right to that.
   */
  private CompletableFuture<?> inheritSelection(SubscriberConnection newcomer) {
    return newcomer
        .ask("CONFIG", "GET", DIRECTIVE)
        .thenCompose(
            own -> {
              SubscriberConnection primary =
                  connections.get(backend.routes().primaryOf(backend.anySlot()));
              return primary == null || !selectionIn(own).equals(Optional.of(""))
                  ? completedFuture(Optional.<String>empty())
                  : primary
                      .ask("CONFIG", "GET", DIRECTIVE)
                      .thenApply(EventSubscriptions::selectionIn);
            })
        .thenCompose(
            chosen ->
                chosen
                    .filter(letters -> !letters.isEmpty())
                    .map(letters -> newcomer.ask("CONFIG", "SET", DIRECTIVE, letters))
                    .orElse(completedFuture(new Reply.Nil())));
  }

  private static Optional<String> selectionIn(Reply setting) {
    return setting instanceof Reply.Aggregate pairs
        ? Optional.ofNullable(pairs.asMap().get(DIRECTIVE)).map(Reply::asText)
        : Optional.empty();
  }
}
