package io.baton.proxy.session;

import static java.util.Objects.requireNonNull;

import io.baton.protocol.peer.DatabaseLayout;
import io.baton.protocol.resp.ErrorCode;
import io.baton.protocol.resp.Reply;
import io.baton.proxy.backend.Backend;
import io.baton.proxy.backend.ConnectionProfile;
import io.baton.proxy.backend.Frames;
import io.baton.proxy.backend.SharedConnections;
import io.baton.proxy.backend.TopologyRefresher;
import io.baton.proxy.session.RoutedRequest.Effect;
import io.baton.remote.Connection;
import io.baton.remote.Redirect;
import io.baton.remote.topology.SlotMap;
import io.baton.runtime.Endpoint;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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

  /** Replies come whether or not their client reads, so it may ask for only about this much. */
  private static final long MAX_EXPECTED_BYTES = 4 << 20;

  private static final long FIRST_EXPECTED_REPLY_BYTES = MAX_EXPECTED_BYTES / 16;

  private final Backend backend;
  private final Client client;
  private final WriteTrail writes = new WriteTrail();
  private final List<RoutedRequest> parked = new ArrayList<>();
  private ConnectionProfile profile = ConnectionProfile.ANONYMOUS;
  private SharedConnections.@Nullable Pool pool;
  private @Nullable ClientTracking tracking;

  /**
   * Where one of its reads was lost, and the connection that it has there until all are answered.
   */
  private final Map<Endpoint, Optional<Connection>> quarantines = new LinkedHashMap<>(0);

  private int slotOfDatabase = DatabaseLayout.slotOfWhole(0);
  private long expectedReplyBytes = FIRST_EXPECTED_REPLY_BYTES;
  private long gatheredBytes;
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

  /** The client whose requests these are. */
  interface Client {
    /** More of its requests may be admitted now. */
    void wake();

    /** A node no longer takes its credentials. */
    void loggedOut();
  }

  Dispatcher(Backend backend, Client client) {
    this.backend = backend;
    this.client = client;
  }

  Backend backend() {
    return backend;
  }

  ConnectionProfile profile() {
    return profile;
  }

  Client client() {
    return client;
  }

  WriteTrail writes() {
    return writes;
  }

  /** The requests under way, and the replies that are kept to be merged. */
  long bytes() {
    return bytesUnderWay + gatheredBytes;
  }

  /** Says that all replies have been merged. */
  void releaseGathered() {
    gatheredBytes = 0;
  }

  /** The slot of the client's database, or {@link ProxyCall#NO_SLOT} unless that is whole. */
  int wholeSlot() {
    return backend.topology().layout().isWhole(profile.database())
        ? slotOfDatabase
        : ProxyCall.NO_SLOT;
  }

  /** Only while nothing is under way. */
  void setProfile(ConnectionProfile next) {
    leavePool();
    pool = closed ? null : backend.shared().of(next).join();
    profile = next;
    slotOfDatabase = DatabaseLayout.slotOfWhole(next.database());
  }

  @Nullable ClientTracking tracking() {
    return tracking;
  }

  /** Only while nothing is under way. */
  void setTracking(@Nullable ClientTracking next) {
    if (tracking != null) {
      tracking.close();
    }
    tracking = next;
  }

  /** The connection that an ordinary request takes to a primary. */
  Connection connectionTo(Endpoint node) {
    if (tracking != null) {
      return tracking.connectionTo(node);
    }
    if (quarantines.isEmpty() || !quarantines.containsKey(node)) {
      return shared().to(node);
    }
    Connection own =
        quarantines
            .get(node)
            .filter(Connection::isUsable)
            .orElseGet(() -> backend.shared().single(node, profile));
    quarantines.put(node, Optional.of(own));
    return own;
  }

  /**
   * A reply over a node's limit makes it close the connection. The read that is sent again must not
   * do that to other clients a second time. Returns whether it was kept apart already.
   */
  boolean quarantine(Endpoint node, Connection lostOn) {
    return tracking != null
        || quarantines.computeIfAbsent(node, _ -> Optional.empty()).equals(Optional.of(lostOn));
  }

  SharedConnections.Pool shared() {
    return pool == null ? backend.shared().of(profile) : pool;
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
            && underWay * expectedReplyBytes < MAX_EXPECTED_BYTES
            && (onReplicas == 0 || effect == Effect.READ));
  }

  void send(RoutedRequest request) {
    request.serial = ++lastSerial;
    request.deadlineMillis = backend.roughMillis() + backend.timeoutMillis();
    request.caching = tracking == null ? null : tracking.caching();
    if (retries > 0 && underWay == 0) {
      parked.add(request);
    } else {
      dispatch(request);
    }
  }

  /** Sends a request of the proxy's making, and gives its reply. */
  CompletableFuture<Reply> ask(byte[] request, int slot, Effect effect) {
    return askForFrame(request, slot, effect)
        .thenApply(frame -> Frames.parse(frame, 0, frame.length));
  }

  /** The same, without parsing it. */
  CompletableFuture<byte[]> askForFrame(byte[] request, int slot, Effect effect) {
    var reply = new CompletableFuture<byte[]>();
    ReplyQueue.Recipient gatherer =
        (bytes, offset, length) -> {
          gatheredBytes += length;
          client.wake();
          reply.complete(Arrays.copyOfRange(bytes, offset, offset + length));
        };
    send(new RoutedRequest(this, request, slot, effect, gatherer));
    return reply;
  }

  void close() {
    closed = true;
    leavePool();
    setTracking(null);
  }

  /** The estimate follows a long reply at once, and forgets it within some dozens of short ones. */
  void sawReply(int length) {
    expectedReplyBytes = Math.max(length, expectedReplyBytes - expectedReplyBytes / 8);
  }

  boolean isClosed() {
    return closed;
  }

  void ended(RoutedRequest request) {
    if (request.equals(timed)) {
      timed = null;
      backend.latencies().recordValue(backend.environment().clock().nanos() - timedNanos);
    }
    underWay--;
    onReplicas -= request.onReplica ? 1 : 0;
    bytesUnderWay -= request.size();
    if (underWay == 0 && parked.isEmpty()) {
      retries = 0;
      quarantines.clear();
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

  private void leavePool() {
    if (pool != null) {
      pool.leave();
      pool = null;
    }
  }

  /** After a crash, every client with a lost read would otherwise dial the node for itself. */
  private boolean isReady(Endpoint node) {
    if (tracking != null) {
      return tracking.isReady(node);
    }
    return quarantines.isEmpty() || !quarantines.containsKey(node) || shared().to(node).isReady();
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
      timedNanos = backend.environment().clock().nanos();
    }
    bytesUnderWay += request.size();
    request.onReplica = replica != null;
    request.node =
        replica != null
            ? replica
            : request.askedTo != null ? request.askedTo : backend.routes().primaryOf(request.slot);
    if (request.node == null
        || !request.maySend()
        || isBehindAParkedOne(request)
        || (!request.onReplica && !isReady(request.node))) {
      request.onReplica = false;
      // Park it now, so that later requests for its slot wait behind it. Count it as ended only
      // after this turn, so that the retry does not start in mid-batch.
      request.lastError = request.node == null ? RoutedRequest.SLOT_NOT_SERVED : request.lastError;
      request.redirect = null;
      parked.add(request);
      backend.scheduler().endOfTurn(() -> ended(request));
    } else if (request.onReplica) {
      onReplicas++;
      request.sendOn(backend.shared().of(profile.forReplica()).to(request.node));
    } else {
      request.tenure = request.effect == Effect.WRITE ? backend.tenures().of(request.node) : null;
      request.sendOn(request.connectionTo(request.node));
    }
  }

  private boolean isBehindAParkedOne(RoutedRequest request) {
    return !parked.isEmpty() && parked.stream().anyMatch(other -> other.slot == request.slot);
  }

  /** The first two rounds follow at once, since a redirect is the usual cause. */
  private void retryAfterPause() {
    long pauseMillis = retries < 2 ? 0 : Math.min(1L << Math.min(retries, 16), MAX_PAUSE_MILLIS);
    retries++;
    backend.scheduler().schedule(pauseMillis, this::refreshAndRetry);
  }

  private void refreshAndRetry() {
    RoutedRequest latest = parked.getLast();
    if (askTarget(latest) != null) {
      retry();
    } else if (!closed) {
      TopologyRefresher topology = backend.topology();
      var _ =
          (latest.node == null ? topology.refresh() : topology.refreshFrom(latest.node))
              .thenRun(() -> backend.scheduler().endOfTurn(this::retry));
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
    client.wake();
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
