package io.baton.node.dispatch;

import io.baton.node.call.Batch;
import io.baton.node.call.Call;
import io.baton.node.call.Command;
import io.baton.node.call.Replies;
import io.baton.node.call.Wait;
import io.baton.node.client.Connection;
import io.baton.node.data.Changes;
import io.baton.node.data.Database;
import io.baton.node.data.Dataset;
import io.baton.node.data.Event;
import io.baton.node.data.Holds.Hold;
import io.baton.node.data.KeyIndex;
import io.baton.node.data.KeyName;
import io.baton.node.forward.Forwarding;
import io.baton.node.host.Environment;
import io.baton.node.routing.Route;
import io.baton.protocol.SlotSet;
import io.baton.protocol.command.CommandTable;
import io.baton.runtime.Clock;
import io.baton.runtime.Scheduler;
import io.baton.store.Entry;
import io.baton.store.Key;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Clients that wait for a key. When it changes, their commands are dispatched again in the order in
 * which they began to wait, before any other command runs; one that finds nothing keeps its place.
 */
public final class Blocking implements Changes.Observer {
  /**
   * What a waiting client takes beside its request and its keys: its timer, and its entry in the
   * slow log.
   */
  private static final int WAITER_BYTES = 1024;

  private final Dataset dataset;
  private final Dispatcher dispatcher;
  private final CommandRunner runner;
  private final Forwarding forwarding;
  private final Clock clock;
  private final Scheduler scheduler;
  private final Batch batch;
  private final KeyIndex<Waiter> index;
  private final Map<Connection, Waiter> waiters = new LinkedHashMap<>();
  private final SequencedSet<KeyName> ready = new LinkedHashSet<>();

  private int waitersOnRemoval;

  private final class Waiter {
    final Connection connection;
    final Connection.Deferred deferred;
    final Wait wait;
    final List<KeyName> keys;
    final byte[] request;
    final long bytes;
    final long sinceMillis = clock.millis();
    final Runnable afterHold = () -> retryAfterHold(this);

    @Nullable Hold heldBy;
    Scheduler.@Nullable Timer retry;
    boolean foundNothing;

    Waiter(Call call, Wait wait, byte[] request, long bytes) {
      this.bytes = bytes;
      this.connection = Connection.of(call);
      this.deferred = connection.defer();
      this.wait = wait;
      this.request = request;
      this.keys = keysOf(call, wait).map(key -> new KeyName(call.database().index(), key)).toList();
    }
  }

  Blocking(
      Environment environment,
      Dataset dataset,
      CommandTable<Command> commands,
      Dispatcher dispatcher,
      CommandRunner runner,
      Forwarding forwarding) {
    this.forwarding = forwarding;
    this.clock = environment.clock();
    this.dataset = dataset;
    this.dispatcher = dispatcher;
    this.runner = runner;
    this.scheduler = environment.scheduler();
    this.batch = new Batch(commands, dataset);
    this.index = new KeyIndex<>(dataset.changes(), this);
  }

  public int keyCount() {
    return index.keyCount();
  }

  public long countWithTimeout() {
    return waiters.values().stream().filter(waiter -> waiter.wait.timeoutMillis() > 0).count();
  }

  /** How many keys have a client that also wakes when the key is removed. */
  public long keyCountAwaitingRemoval() {
    return waiters.values().stream()
        .filter(waiter -> waiter.wait.endsWithKey())
        .flatMap(waiter -> waiter.keys.stream())
        .distinct()
        .count();
  }

  /** Makes a client wait, and run this request when there may be something for it. */
  public void block(Call call, Wait wait, byte[] request) {
    Waiter known = waiters.get(Connection.of(call));
    if (known != null) {
      known.foundNothing = true;
      retryAfter(known, wait.retryMillis());
      return;
    }
    long bytes =
        WAITER_BYTES + request.length + keysOf(call, wait).mapToLong(KeyIndex::bytesFor).sum();
    Connection.of(call).requireRoomToRemember(bytes);
    Waiter waiter = new Waiter(call, wait, request, bytes);
    waiter.connection.countRemembered(bytes);
    waiters.put(waiter.connection, waiter);
    runner.blocked(call);
    waitersOnRemoval += wait.endsWithKey() ? 1 : 0;
    waiter.keys.forEach(key -> index.add(key, waiter));
    waiter.deferred.whenOver(() -> remove(waiter));
    waiter.deferred.interruptibleBy(Replies::nilArray);
    waiter.deferred.timeOutAfter(wait.timeoutMillis());
    retryAfter(waiter, wait.retryMillis());
  }

  /** Replaces any earlier timer. With 0 there is none. */
  private void retryAfter(Waiter waiter, long millis) {
    if (waiter.retry != null) {
      waiter.retry.cancel();
    }
    waiter.retry =
        millis == 0 ? null : scheduler.schedule(millis, () -> waiter.keys.forEach(this::markReady));
  }

  /** Redirects, forwards or refuses the clients that this node can no longer serve. */
  public void reroute() {
    List.copyOf(waiters.values()).forEach(this::reroute);
  }

  private void reroute(Waiter waiter) {
    if (waiter.heldBy == null && isWaiting(waiter)) {
      Route route = dispatcher.refuseIfMisrouted(parse(waiter), waiter.deferred);
      if (route instanceof Route.Wait(Hold hold)) {
        waiter.heldBy = hold;
        hold.await(waiter.afterHold);
      } else if (route instanceof Route.Forward) {
        forwarding.resume(waiter.connection, waiter.request, clock.millis() - waiter.sinceMillis);
        waiter.deferred.reply(_ -> {});
      }
    }
  }

  @Override
  public void changed(int database, Key key, Event event) {
    readied(database, key);
  }

  @Override
  public void readied(int database, Key key) {
    KeyName name = new KeyName(database, key);
    if (!index.get(name).isEmpty()) {
      markReady(name);
    }
  }

  @Override
  public void replaced(int database, SlotSet slots) {
    index.keysIn(database, slots).forEach(this::markReady);
  }

  /** Serving one client may make further keys ready, as BLMOVE does. */
  public void serveReady() {
    while (!ready.isEmpty()) {
      serve(ready.removeFirst());
    }
  }

  private void markReady(KeyName key) {
    if (ready.isEmpty()) {
      // For changes that no client's command made: expiry, or a primary's stream.
      scheduler.endOfTurn(this::serveReady);
    }
    ready.add(key);
  }

  /** Takes the first waiters one by one, so that one push does not cost a look at all of them. */
  private void serve(KeyName key) {
    while (!index.get(key).isEmpty()) {
      Waiter first = index.get(key).iterator().next();
      if (!tryToServe(first, key)) {
        break;
      }
    }
    Set<Waiter> rest = index.get(key);
    if (!rest.isEmpty() && (lookUp(key) != null || waitersOnRemoval > 0)) {
      List.copyOf(rest).stream().skip(1).forEach(waiter -> tryToServe(waiter, key));
    }
  }

  /** Returns whether the client has stopped waiting. */
  private boolean tryToServe(Waiter waiter, KeyName key) {
    Entry entry = lookUp(key);
    boolean worthTrying =
        waiter.wait.endsWithKey() || (entry != null && entry.type() == waiter.wait.type());
    if (worthTrying && waiter.heldBy == null && isWaiting(waiter)) {
      retry(waiter);
    }
    return !isWaiting(waiter);
  }

  private @Nullable Entry lookUp(KeyName key) {
    Database database = dataset.databases().get(key.database());
    return database.find(key.key());
  }

  private void retry(Waiter waiter) {
    waiter.foundNothing = false;
    waiter.heldBy = dispatcher.dispatchAgain(parse(waiter));
    if (waiter.heldBy != null) {
      waiter.heldBy.await(waiter.afterHold);
    } else if (!waiter.foundNothing) {
      waiter.deferred.reply(_ -> {});
    }
  }

  private void retryAfterHold(Waiter waiter) {
    waiter.heldBy = null;
    reroute(waiter);
    waiter.keys.forEach(this::markReady);
    serveReady();
  }

  private static Stream<Key> keysOf(Call call, Wait wait) {
    return IntStream.range(wait.firstKey(), wait.firstKey() + wait.keyCount()).mapToObj(call::key);
  }

  private Call parse(Waiter waiter) {
    return batch.single(
        waiter.request, waiter.request.length, waiter.connection.session(), waiter.connection);
  }

  private boolean isWaiting(Waiter waiter) {
    return waiter.equals(waiters.get(waiter.connection));
  }

  private void remove(Waiter waiter) {
    waiters.remove(waiter.connection);
    retryAfter(waiter, 0);
    waiter.connection.countRemembered(-waiter.bytes);
    runner.unblocked(waiter.connection);
    waitersOnRemoval -= waiter.wait.endsWithKey() ? 1 : 0;
    waiter.keys.forEach(key -> index.remove(key, waiter));

    if (waiter.heldBy != null) {
      waiter.heldBy.stopAwaiting(waiter.afterHold);
    }
  }
}
