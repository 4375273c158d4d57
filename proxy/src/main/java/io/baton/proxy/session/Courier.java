package io.baton.proxy.session;

import static java.util.Objects.requireNonNull;

import io.baton.protocol.resp.Reply;
import io.baton.proxy.backend.Backend;
import io.baton.proxy.backend.Directory;
import io.baton.proxy.backend.Frames;
import io.baton.proxy.backend.Profile;
import io.baton.proxy.backend.Routes;
import io.baton.proxy.session.Errand.Effect;
import io.baton.runtime.Endpoint;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Gets one client's errands to the nodes, so that those for one slot take effect in order.
 *
 * <p>Errands that are under way together have all been routed alike. Once one is turned away, or
 * the routes change, nothing new leaves until all are back. Those that were turned away then go
 * again, in their first order.
 */
final class Courier {
  private static final int MAX_UNDER_WAY = 256;
  private static final long MAX_BYTES_UNDER_WAY = 1 << 20;
  private static final long MAX_PAUSE_MILLIS = 100;

  private final Backend backend;
  private final Runnable onProgress;
  private final List<Errand> parked = new ArrayList<>();
  private Profile profile = Profile.ANONYMOUS;
  private int underWay;
  private int onReplicas;
  private long bytesUnderWay;
  private long generation;
  private long lastSerial;

  /** Only the first of a pipeline is timed, which spares the others two readings of the clock. */
  private @Nullable Errand timed;

  private long timedNanos;

  /** How many rounds the present errands have needed beyond their first. */
  private int retries;

  private boolean closed;

  Courier(Backend backend, Runnable onProgress) {
    this.backend = backend;
    this.onProgress = onProgress;
  }

  Backend backend() {
    return backend;
  }

  Profile profile() {
    return profile;
  }

  /** Only while nothing is under way. */
  void setProfile(Profile next) {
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

  void send(Errand errand) {
    errand.serial = ++lastSerial;
    errand.deadlineMillis = backend.roughMillis() + backend.timeoutMillis();
    if (retries > 0 && underWay == 0) {
      parked.add(errand);
    } else {
      dispatch(errand);
    }
  }

  /** Sends a request of the proxy's making, and gives its reply. */
  CompletableFuture<Reply> ask(byte[] request, int slot, Effect effect) {
    var reply = new CompletableFuture<Reply>();
    send(
        new Errand(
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

  void ended(Errand errand) {
    if (errand.equals(timed)) {
      timed = null;
      backend.latencies().recordValue(System.nanoTime() - timedNanos);
    }
    underWay--;
    onReplicas -= errand.onReplica ? 1 : 0;
    bytesUnderWay -= errand.size();
    if (underWay == 0 && parked.isEmpty()) {
      retries = 0;
    } else if (underWay == 0) {
      retryAfterPause();
    }
  }

  void park(Errand errand) {
    if (errand.onReplica) {
      backend.readers().failed(requireNonNull(errand.node));
      errand.effect = Effect.READ_OF_PRIMARY;
      errand.node = null;
    }
    parked.add(errand);
    ended(errand);
  }

  private void dispatch(Errand errand) {
    Routes.Shard shard = backend.routes().shardOf(errand.slot);
    // A read behind anything that went to a primary goes there too, and so sees it.
    Endpoint replica =
        errand.effect == Effect.READ
                && onReplicas == underWay
                && shard != null
                && errand.askedTo == null
            ? backend.readers().choose(shard)
            : null;
    if (underWay++ == 0) {
      generation = backend.generation();
      timed = errand;
      timedNanos = System.nanoTime();
    }
    bytesUnderWay += errand.size();
    errand.onReplica = replica != null;
    errand.node =
        replica != null
            ? replica
            : errand.askedTo != null ? errand.askedTo : backend.routes().primaryOf(errand.slot);
    if (errand.node == null || !errand.mayLeave() || isBehindAParkedOne(errand)) {
      errand.onReplica = false;
      // It is parked at once, so that nothing overtakes it, but the round ends only with this turn.
      errand.obstacle = "CLUSTERDOWN Hash slot not served";
      parked.add(errand);
      backend.loop().endOfTurn(() -> ended(errand));
    } else if (errand.onReplica) {
      onReplicas++;
      errand.upstreamTo(errand.node, profile.forReplica()).send(errand);
    } else {
      errand.upstreamTo(errand.node, profile).send(errand);
    }
  }

  private boolean isBehindAParkedOne(Errand errand) {
    return !parked.isEmpty() && parked.stream().anyMatch(other -> other.slot == errand.slot);
  }

  /** The first two rounds follow at once, since a redirect is the usual cause. */
  private void retryAfterPause() {
    long pauseMillis = retries < 2 ? 0 : Math.min(1L << Math.min(retries, 16), MAX_PAUSE_MILLIS);
    retries++;
    backend.loop().schedule(pauseMillis, this::refreshAndRetry);
  }

  private void refreshAndRetry() {
    Errand latest = parked.getLast();
    if (askTarget(latest) != null) {
      retry();
    } else if (!closed) {
      Directory directory = backend.directory();
      var _ =
          (latest.node == null ? directory.refresh() : directory.refreshFrom(latest.node))
              .thenRun(() -> backend.loop().endOfTurn(this::retry));
    }
  }

  private void retry() {
    if (closed) {
      return;
    }
    parked.sort(Comparator.comparingLong(errand -> errand.serial));
    List<Errand> round = List.copyOf(parked);
    parked.clear();
    List<Errand> overdue = new ArrayList<>();
    for (Errand errand : round) {
      if (retries > 2 && backend.roughMillis() > errand.deadlineMillis) {
        overdue.add(errand);
      } else {
        errand.askedTo = askTarget(errand);
        dispatch(errand);
      }
    }
    retries = underWay == 0 ? 0 : retries;
    overdue.forEach(errand -> errand.recipient.fail(finalError(errand.obstacle)));
    onProgress.run();
  }

  /** ASK names a node that the routes do not lead to, so it must at least be a member. */
  private @Nullable Endpoint askTarget(Errand errand) {
    return errand.obstacle.startsWith("ASK ")
        ? Endpoint.tryParse(errand.obstacle.substring(errand.obstacle.lastIndexOf(' ') + 1))
            .filter(backend.routes().nodes()::contains)
            .orElse(null)
        : null;
  }

  /** A client of the proxy is never redirected. */
  private static String finalError(String obstacle) {
    return obstacle.matches("(MOVED|ASK|REDIRECT) .*")
        ? "CLUSTERDOWN The proxy found no node that serves the command; the last said " + obstacle
        : obstacle;
  }
}
