package io.baton.proxy.session;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.baton.protocol.peer.InfoFields;
import io.baton.proxy.backend.Backend;
import io.baton.proxy.backend.Tenures.Tenure;
import io.baton.remote.topology.SlotMap;
import io.baton.runtime.Endpoint;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * WAIT. A node's own would hold up a shared connection, so the proxy asks each primary that has the
 * client's writes how far its stream is, and then watches the replicas. The answer is the count of
 * the shard with the fewest, and 0 if a write may have been lost.
 */
final class ReplicaWait {
  private static final long MAX_PAUSE_MILLIS = 100;

  private final ProxyCall call;
  private final Backend backend;
  private final long wanted;
  private final long timeoutMillis;
  private final long begunMillis;

  /** Each primary as it was when first asked. Later writes of other clients do not count. */
  private final Map<Tenure, InfoFields> goals = new HashMap<>();

  private ReplicaWait(ProxyCall call) {
    this.call = call;
    this.backend = call.backend();
    this.wanted = Arguments.integer(call.request(), 1, Arguments.NOT_AN_INTEGER);
    this.timeoutMillis =
        Arguments.integer(call.request(), 2, "ERR timeout is not an integer or out of range");
    this.begunMillis = backend.millis();
  }

  static void run(ProxyCall call) {
    var wait = new ReplicaWait(call);
    if (wait.timeoutMillis < 0) {
      throw new CommandRefusal("ERR timeout is negative");
    }
    call.ifPermitted(() -> wait.look(0), "WAIT", "0", "0");
  }

  private void look(long pauseMillis) {
    WriteTrail writes = call.dispatcher().writes();
    List<Tenure> tenures =
        writes.tenures().isEmpty()
            ? backend.routes().shards().stream()
                .map(shard -> backend.tenures().of(shard.primary()))
                .toList()
            : writes.tenures();
    var _ =
        Futures.all(tenures.stream().map(this::countReplicas).toList())
            .thenAccept(
                counts -> {
                  long count = Collections.min(counts);
                  boolean settled =
                      count >= wanted || writes.tenures().stream().anyMatch(this::isGone);
                  boolean late =
                      timeoutMillis > 0 && backend.millis() - begunMillis >= timeoutMillis;
                  if (settled && wanted > 0) {
                    writes.settle();
                  }
                  if (settled || late || call.session().hasStoppedSending()) {
                    call.reply(out -> out.integer(count));
                  } else {
                    backend
                        .scheduler()
                        .schedule(
                            pauseMillis,
                            () -> look(Math.min(2 * pauseMillis + 1, MAX_PAUSE_MILLIS)));
                  }
                });
  }

  private boolean isGone(Tenure tenure) {
    return tenure.isLost() || (tenure.isSilent() && !backend.routes().isPrimary(tenure.node()));
  }

  private CompletableFuture<Long> countReplicas(Tenure tenure) {
    return tenure
        .check()
        .thenCompose(
            primary -> {
              if (primary.isEmpty()) {
                return tenure.latest().equals(tenure)
                    ? completedFuture(0L)
                    : countReplicas(tenure.latest());
              }
              InfoFields goal =
                  goals.merge(
                      tenure,
                      primary.get(),
                      (first, now) -> hasHistoryOf(first, now) ? first : now);
              return Futures.all(
                      replicasOf(tenure.node(), primary.get()).stream()
                          .map(backend.control()::replicationOf)
                          .toList())
                  .thenApply(
                      replicas ->
                          replicas.stream().filter(replica -> hasReached(replica, goal)).count());
            });
  }

  /** A primary whose slots have all moved is in no route. */
  private Collection<Endpoint> replicasOf(Endpoint node, InfoFields primary) {
    return backend.routes().shards().stream()
        .filter(shard -> shard.primary().equals(node))
        .<Collection<Endpoint>>map(SlotMap.Route::replicas)
        .findFirst()
        .orElseGet(() -> primary.replicas().keySet());
  }

  private static boolean hasReached(InfoFields replica, InfoFields goal) {
    return replica.isFollowing()
        && hasHistoryOf(replica, goal)
        && replica.number("master_repl_offset") >= goal.number("master_repl_offset");
  }

  private static boolean hasHistoryOf(InfoFields node, InfoFields other) {
    return node.text("master_replid").equals(other.text("master_replid"));
  }
}
