package io.baton.proxy.session;

import static java.util.Objects.requireNonNull;

import io.baton.protocol.resp.ErrorCode;
import io.baton.protocol.resp.Reply;
import io.baton.proxy.backend.Backend;
import io.baton.proxy.backend.ConnectionProfile;
import io.baton.proxy.backend.Frames;
import io.baton.proxy.backend.TopologyRefresher;
import io.baton.proxy.session.RoutedRequest.Effect;
import io.baton.remote.Redirect;
import io.baton.remote.topology.SlotMap;
import io.baton.runtime.Endpoint;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Gets one client's requests to the nodes, so that those for one slot take effect in order.
 *
 * <p>Requests that are under way together have all been routed alike. Once one is rejected, or the
 * routes change, nothing new leaves until all are back. Those that were rejected then go again, in
 * their first order.
 */
final class Dispatcher {
  private static final int MAX_UNDER_WAY = 256;
  private static final long MAX_BYTES_UNDER_WAY = 1 << 20;
  private static final long MAX_PAUSE_MILLIS = 100;

  private final Backend backend;
  private final Runnable onProgress;
  private final List<RoutedRequest> parked = new ArrayList<>();
  private ConnectionProfile profile = ConnectionProfile.ANONYMOUS;
  private int underWay;
  private int onReplicas;
  private long bytesUnderWay;
  private long generation;
  private long lastSerial;

  /** Only the first of a pipeline is timed, which spares the others two readings of the clock. */
  private @Nullable RoutedRequest timed;

  private long timedNanos;

  /** How many rounds the present requests have needed beyond their first. */
  private int retries;

  private boolean closed;

  Dispatcher(Backend backend, Runnable onProgress) {
    this.backend = backend;
    this.onProgress = onProgress;
  }

  Backend backend() {
    return backend;
  }

  ConnectionProfile profile() {
    return profile;
  }

  long bytesUnderWay() {
    return bytesUnderWay;
  }

  /** Only while nothing is under way. */
  void setProfile(ConnectionProfile next) {
    profile = next;
  }

  /** Whether a request may leave now without overtaking one before it. */
  boolean admits(Effect effect) {
    if (retries > 0 || !parked.isEmpty()) {
      return false;
    }
    return underWay == 0
        || (generation == backend.generation()
            && underWay < MAX_UNDER_WAY
            && bytesUnderWay < MAX_BYTES_UNDER_WAY
            && (onReplicas == 0 || effect == Effect.READ));
  }

  void send(RoutedRequest request) {
    request.serial = ++lastSerial;
    request.deadlineMillis = backend.roughMillis() + backend.timeoutMillis();
    if (retries > 0 && underWay == 0) {
      parked.add(request);
    } else {
      dispatch(request);
    }
  }

  /** Sends a request of the proxy's making, and gives its reply. */
  CompletableFuture<Reply> ask(byte[] request, int slot, Effect effect) {
    var reply = new CompletableFuture<Reply>();
    send(
        new RoutedRequest(
            this,
            request,
            slot,
            effect,
            (bytes, offset, length) -> reply.complete(Frames.parse(bytes, offset, length))));
    return reply;
  }

  void close() {
    closed = true;
  }

  boolean isClosed() {
    return closed;
  }

  void ended(RoutedRequest request) {
    if (request.equals(timed)) {
      timed = null;
      backend.latencies().recordValue(System.nanoTime() - timedNanos);
    }
    underWay--;
    onReplicas -= request.onReplica ? 1 : 0;
    bytesUnderWay -= request.size();
    if (underWay == 0 && parked.isEmpty()) {
      retries = 0;
    } else if (underWay == 0) {
      retryAfterPause();
    }
  }

  void park(RoutedRequest request) {
    if (request.onReplica) {
      backend.replicaSelector().failed(requireNonNull(request.node));
      request.effect = Effect.READ_OF_PRIMARY;
      request.node = null;
    }
    parked.add(request);
    ended(request);
  }

  private void dispatch(RoutedRequest request) {
    SlotMap.Route shard = backend.routes().shardOf(request.slot);
    // A read goes to the primary while any earlier request is under way there, so that it sees that
    // request's effect.
    Endpoint replica =
        request.effect == Effect.READ
                && onReplicas == underWay
                && shard != null
                && request.askedTo == null
            ? backend.replicaSelector().choose(shard)
            : null;
    if (underWay++ == 0) {
      generation = backend.generation();
      timed = request;
      timedNanos = System.nanoTime();
    }
    bytesUnderWay += request.size();
    request.onReplica = replica != null;
    request.node =
        replica != null
            ? replica
            : request.askedTo != null ? request.askedTo : backend.routes().primaryOf(request.slot);
    if (request.node == null || !request.maySend() || isBehindAParkedOne(request)) {
      request.onReplica = false;
      // Park it now, so that later requests for its slot wait behind it. Count it as ended only
      // after this turn, so that the retry does not start in mid-batch.
      request.lastError = RoutedRequest.SLOT_NOT_SERVED;
      request.redirect = null;
      parked.add(request);
      backend.loop().endOfTurn(() -> ended(request));
    } else if (request.onReplica) {
      onReplicas++;
      request.connectionTo(request.node, profile.forReplica()).send(request);
    } else {
      request.connectionTo(request.node, profile).send(request);
    }
  }

  private boolean isBehindAParkedOne(RoutedRequest request) {
    return !parked.isEmpty() && parked.stream().anyMatch(other -> other.slot == request.slot);
  }

  /** The first two rounds follow at once, since a redirect is the usual cause. */
  private void retryAfterPause() {
    long pauseMillis = retries < 2 ? 0 : Math.min(1L << Math.min(retries, 16), MAX_PAUSE_MILLIS);
    retries++;
    backend.loop().schedule(pauseMillis, this::refreshAndRetry);
  }

  private void refreshAndRetry() {
    RoutedRequest latest = parked.getLast();
    if (askTarget(latest) != null) {
      retry();
    } else if (!closed) {
      TopologyRefresher topology = backend.topology();
      var _ =
          (latest.node == null ? topology.refresh() : topology.refreshFrom(latest.node))
              .thenRun(() -> backend.loop().endOfTurn(this::retry));
    }
  }

  private void retry() {
    if (closed) {
      return;
    }
    parked.sort(Comparator.comparingLong(request -> request.serial));
    List<RoutedRequest> round = List.copyOf(parked);
    parked.clear();
    List<RoutedRequest> overdue = new ArrayList<>();
    for (RoutedRequest request : round) {
      if (retries > 2 && backend.roughMillis() > request.deadlineMillis) {
        overdue.add(request);
      } else {
        request.askedTo = askTarget(request);
        dispatch(request);
      }
    }
    retries = underWay == 0 ? 0 : retries;
    overdue.forEach(request -> request.recipient.fail(finalError(request.lastError)));
    onProgress.run();
  }

  /** A script can forge an ASK, so its target must be a member of the cluster. */
  private @Nullable Endpoint askTarget(RoutedRequest request) {
    return request.redirect instanceof Redirect.Ask ask
            && backend.routes().nodes().contains(ask.target())
        ? ask.target()
        : null;
  }

  /** A client of the proxy is never redirected. */
  private static String finalError(Reply.Failure last) {
    return switch (last.code()) {
      case MOVED, ASK, REDIRECT ->
          ErrorCode.CLUSTERDOWN.message(
              "The proxy found no node that serves the command; the last said " + last.message());
      default -> last.message();
    };
  }
}
