package io.baton.proxy.session;

import static java.util.Objects.requireNonNull;

import io.baton.protocol.resp.ErrorCode;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.RespWriter;
import io.baton.proxy.backend.Backend;
import io.baton.proxy.backend.Frames;
import io.baton.proxy.backend.TopologyRefresher;
import io.baton.proxy.session.CommandBinding.Ordering;
import io.baton.runtime.Endpoint;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A client's subscriptions, which follow their slots from node to node. If messages may have been
 * missed, the client is disconnected, as it would be by the fault itself without a proxy.
 */
final class ProxySubscriptions implements SubscriberConnection.Listener, Backend.Watcher {
  private static final int MAX_TOPICS = 1_000_000;

  /** What a subscription adds to the buffers' count, beside its name. */
  private static final int TOPIC_BYTES = 100;

  /** How long both nodes are listened to when a subscription changes node. */
  private static final long OVERLAP_MILLIS = 300;

  /** How long SPUBLISH waits after a move, where nodes send nothing on to the former owner. */
  private static final long HEAD_START_MILLIS = 200;

  private static final long RETRY_MILLIS = 20;
  private static final Set<ErrorCode> TRANSIENT =
      Set.of(ErrorCode.MOVED, ErrorCode.CLUSTERDOWN, ErrorCode.LOADING);
  private static final Set<ErrorCode> UNAUTHORIZED =
      Set.of(ErrorCode.NOPERM, ErrorCode.WRONGPASS, ErrorCode.NOAUTH);

  private final ProxySession session;
  private final Backend backend;
  private final Map<Topic, Subscription> all = new LinkedHashMap<>();
  private final Map<Endpoint, SubscriberConnection> connections = new LinkedHashMap<>();
  private final EventSubscriptions events;
  private int sharded;
  private long bytes;
  private boolean refreshing;
  private boolean closed;

  ProxySubscriptions(ProxySession session) {
    this.session = session;
    this.backend = session.dispatcher().backend();
    this.events = new EventSubscriptions(session, this::event);
  }

  static void addTo(CommandBindings commands) {
    for (String prefix : List.of("", "p", "s")) {
      commands.add(
          Ordering.ALONE,
          call -> call.session().subscriptions().subscribe(call, prefix),
          prefix + "subscribe");
      commands.add(
          Ordering.ALONE,
          call -> call.session().subscriptions().unsubscribe(call, prefix),
          prefix + "unsubscribe");
    }
    commands.add(
        Ordering.PIPELINED,
        call -> call.forward(call.channelSlot(), RoutedRequest.Effect.WRITE),
        "publish");
    commands.add(Ordering.PIPELINED, ProxySubscriptions::publishToShard, "spublish");
  }

  boolean isEmpty() {
    return all.isEmpty();
  }

  long bytes() {
    return bytes;
  }

  List<Topic> topics() {
    return List.copyOf(all.keySet());
  }

  void endForGap() {
    if (!all.isEmpty()) {
      session
          .owner()
          .log()
          .info("Closing the subscriber {}: it may have missed messages", session.link().remote());
      session.close();
    }
  }

  void close() {
    closed = true;
    events.close();
    all.clear();
    connections.values().forEach(SubscriberConnection::close);
    backend.unwatch(this);
  }

  @Override
  public void message(SubscriberConnection source, Topic topic, List<Reply> push) {
    Subscription subscription = all.get(topic);
    if (subscription != null
        && !(hasEvents(topic) && Topic.isEvent(push))
        && subscription.admits(source, push)) {
      push(out -> Frames.write(out, new Reply.Aggregate('>', push)));
    }
  }

  @Override
  public void unsubscribed(SubscriberConnection source, Topic topic) {
    Subscription subscription = all.get(topic);
    if (subscription != null) {
      subscription.drop(source);
      refreshFrom(source.node(), 0);
    }
  }

  @Override
  public void lost(SubscriberConnection source) {
    connections.remove(source.node(), source);
    if (all.values().stream().anyMatch(each -> each.dependsOn(source))) {
      endForGap();
    }
    all.values().forEach(subscription -> subscription.drop(source));
    refreshFrom(null, RETRY_MILLIS);
  }

  @Override
  public void rerouted() {
    if (events.rerouted()) {
      endForGap();
    }
    all.values().forEach(this::follow);
  }

  @Override
  public void timePassed(long millis) {
    events.timePassed(millis);
    List.copyOf(connections.values())
        .forEach(source -> source.timePassed(millis, backend.timeoutMillis()));
  }

  private static void publishToShard(ProxyCall call) {
    call.dispatcher()
        .send(
            new RoutedRequest(
                call.dispatcher(),
                call.bytes(),
                call.slot(),
                RoutedRequest.Effect.WRITE,
                call.recipient()) {
              @Override
              boolean maySend() {
                // The release that brought whole databases also sends messages on.
                return call.backend().topology().layout().hasWhole()
                    || call.backend().millisSinceRerouted() >= HEAD_START_MILLIS;
              }
            });
  }

  private void subscribe(ProxyCall call, String prefix) {
    List<Topic> topics = topics(call, prefix);
    if (all.size() + topics.size() > MAX_TOPICS) {
      throw new CommandRefusal("ERR a client may have at most " + MAX_TOPICS + " subscriptions");
    }

    // Connections are kept, since Celery subscribes for each task and does not await the answer.
    if (all.isEmpty()
        && connections.values().stream()
            .anyMatch(kept -> !kept.profile().equals(session.dispatcher().profile()))) {
      connections.values().forEach(SubscriberConnection::close);
      connections.clear();
    }
    backend.watch(this);
    subscribeInTurn(call, new ArrayDeque<>(topics), backend.millis() + backend.timeoutMillis());
  }

  /**
   * Subscribes to one topic after another. The client gets each confirmation only after the node
   * has confirmed, so it misses no later message.
   */
  private void subscribeInTurn(ProxyCall call, Deque<Topic> topics, long deadlineMillis) {
    while (!topics.isEmpty() && all.containsKey(topics.peek())) {
      session.replies().push(confirmation("subscribe", topics.remove()));
    }
    Topic topic = topics.peek();
    if (topic == null || closed) {
      call.recipient().take(new byte[0]);
      return;
    }
    int slot = topic.slot(call);
    SubscriberConnection source = connectionFor(slot);
    Consumer<Optional<Reply.Failure>> onAnswer =
        error -> {
          if (error.isEmpty()) {
            add(new Subscription(topic, slot), source);
            subscribeInTurn(call, topics, deadlineMillis);
          } else if (TRANSIENT.contains(error.get().code()) && backend.millis() < deadlineMillis) {
            backend
                .scheduler()
                .schedule(
                    RETRY_MILLIS,
                    () -> afterRefresh(null, () -> subscribeInTurn(call, topics, deadlineMillis)));
          } else {
            events.unsubscribe(topic);
            call.recipient().fail(error.get().message());
          }
        };
    if (source == null) {
      onAnswer.accept(Optional.of(RoutedRequest.SLOT_NOT_SERVED));
    } else if (hasEvents(topic)) {
      events.subscribe(
          topic,
          error -> {
            if (error.isEmpty() && !closed) {
              source.subscribe(topic, onAnswer);
            } else {
              onAnswer.accept(error);
            }
          });
    } else {
      source.subscribe(topic, onAnswer);
    }
  }

  /** In a standalone group, the primary has them all. */
  private boolean hasEvents(Topic topic) {
    return backend.routes().isClustered() && topic.mayGetEvents();
  }

  private void event(Topic topic, List<Reply> push) {
    if (all.containsKey(topic)) {
      push(out -> Frames.write(out, new Reply.Aggregate('>', push)));
    }
  }

  private void add(Subscription subscription, @Nullable SubscriberConnection source) {
    Topic topic = subscription.topic;
    subscription.settleOn(source);
    all.put(topic, subscription);
    sharded += topic.isSharded() ? 1 : 0;
    bytes += TOPIC_BYTES + topic.name().length();
    follow(subscription);
  }

  /** Confirms only after the nodes have, so that no later PUBLISH counts the client. */
  private void unsubscribe(ProxyCall call, String prefix) {
    List<Topic> topics =
        call.count() > 1
            ? topics(call, prefix)
            : all.keySet().stream().filter(topic -> topic.prefix().equals(prefix)).toList();
    List<byte[]> confirmations = new ArrayList<>();
    List<CompletableFuture<?>> answers = new ArrayList<>();
    if (topics.isEmpty()) {
      confirmations.add(confirmation(prefix + "unsubscribe", null, prefix.equals("s")));
    }
    for (Topic topic : topics) {
      Subscription subscription = all.remove(topic);
      if (subscription != null) {
        sharded -= topic.isSharded() ? 1 : 0;
        bytes -= TOPIC_BYTES + topic.name().length();
        events.unsubscribe(topic);
        Stream.of(subscription.source, subscription.next)
            .filter(Objects::nonNull)
            .forEach(source -> answers.add(source.unsubscribe(topic)));
      }
      confirmations.add(confirmation("unsubscribe", topic));
    }
    var _ =
        CompletableFuture.allOf(answers.toArray(CompletableFuture<?>[]::new))
            .thenRun(
                () -> {
                  confirmations.forEach(session.replies()::push);
                  call.recipient().take(new byte[0]);
                });
  }

  /** Moves a subscription to its slot's primary, unless it is there or on its way. */
  private void follow(Subscription subscription) {
    Endpoint primary = backend.routes().primaryOf(subscription.slot);
    if (primary == null
        || subscription.next != null
        || (subscription.source != null && subscription.source.node().equals(primary))) {
      return;
    }
    SubscriberConnection next = requireNonNull(connectionFor(subscription.slot));
    subscription.next = next;
    next.subscribe(
        subscription.topic,
        error -> {
          if (error.isEmpty()) {
            overlap(subscription, next);
          } else if (UNAUTHORIZED.contains(error.get().code())) {
            // A server, too, disconnects a subscriber that has lost its rights.
            session.close();
          } else {
            subscription.drop(next);
            refreshFrom(next.node(), RETRY_MILLIS);
          }
        });
  }

  /** An old node that has failed unnoticed never catches up, and its timeout tells the client. */
  private void overlap(Subscription subscription, SubscriberConnection next) {
    Runnable finish = () -> afterRefresh(next.node(), () -> finishSwitch(subscription, next));
    if (subscription.source == null) {
      finish.run();
    } else {
      subscription.source.whenCaughtUp(
          () -> {
            if (next.equals(subscription.next)) {
              subscription.beginOverlap();
            }
            backend
                .scheduler()
                .schedule(OVERLAP_MILLIS, () -> awaitHeld(subscription, next, finish));
          });
    }
  }

  /** A synchronous primary may hold back what the old node has delivered past the overlap. */
  private void awaitHeld(Subscription subscription, SubscriberConnection next, Runnable then) {
    if (isSwitching(subscription, next)) {
      next.whenCaughtUp(then);
    }
  }

  private boolean isSwitching(Subscription subscription, SubscriberConnection next) {
    return subscription.equals(all.get(subscription.topic)) && next.equals(subscription.next);
  }

  private void finishSwitch(Subscription subscription, SubscriberConnection next) {
    if (!isSwitching(subscription, next)) {
      return;
    }
    SubscriberConnection old = subscription.source;
    if (old == null) {
      subscription.settleOn(next);
    } else {
      // After a switch back, the new node lags, and would repeat what the old one has delivered.
      boolean wentBack = old.node().equals(backend.routes().primaryOf(subscription.slot));
      var _ = (wentBack ? next : old).unsubscribe(subscription.topic);
      subscription.settleOn(wentBack ? old : next);
    }
    follow(subscription);
  }

  private void refreshFrom(@Nullable Endpoint node, long delayMillis) {
    if (!refreshing && !all.isEmpty()) {
      refreshing = true;
      Runnable renew =
          () -> {
            refreshing = false;
            rerouted();
          };
      backend.scheduler().schedule(delayMillis, () -> afterRefresh(node, renew));
    }
  }

  private void afterRefresh(@Nullable Endpoint node, Runnable action) {
    TopologyRefresher topology = backend.topology();
    var _ =
        (node == null ? topology.refresh() : topology.refreshFrom(node))
            .thenRun(() -> backend.scheduler().endOfTurn(action));
  }

  private @Nullable SubscriberConnection connectionFor(int slot) {
    Endpoint primary = backend.routes().primaryOf(slot);
    return primary == null
        ? null
        : connections.computeIfAbsent(
            primary,
            _ -> new SubscriberConnection(backend, primary, session.dispatcher().profile(), this));
  }

  private static List<Topic> topics(ProxyCall call, String prefix) {
    return IntStream.range(1, call.count())
        .mapToObj(at -> new Topic(prefix, Arguments.exactText(call.request(), at)))
        .toList();
  }

  private byte[] confirmation(String verb, Topic topic) {
    return confirmation(topic.prefix() + verb, topic, topic.isSharded());
  }

  private byte[] confirmation(String word, @Nullable Topic topic, boolean ofShard) {
    return Frames.of(
        session.dispatcher().profile().resp3(),
        out -> {
          out.push(3);
          out.bulk(word);
          if (topic == null) {
            out.nil();
          } else {
            out.bulk(topic.nameBytes());
          }
          out.integer(ofShard ? sharded : all.size() - sharded);
        });
  }

  private void push(Consumer<RespWriter> content) {
    session.replies().push(Frames.of(session.dispatcher().profile().resp3(), content));
  }
}
