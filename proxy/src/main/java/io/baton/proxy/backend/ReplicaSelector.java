package io.baton.proxy.backend;

import io.baton.proxy.backend.BackendOptions.ReadFrom;
import io.baton.remote.topology.SlotMap;
import io.baton.remote.topology.SlotMap.Route;
import io.baton.runtime.Clock;
import io.baton.runtime.Endpoint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Chooses the replicas that serve reads: those that have what their primary had a second ago. */
public final class ReplicaSelector {
  private final ControlConnections control;
  private final Clock clock;
  private final ReadFrom readFrom;
  private final Map<Endpoint, Sample> samples = new HashMap<>();
  private final Set<Endpoint> fit = new HashSet<>();
  private boolean polling;
  private int turn;

  private record Sample(long offset, long roundTripNanos) {}

  ReplicaSelector(ControlConnections control, Clock clock, ReadFrom readFrom) {
    this.control = control;
    this.clock = clock;
    this.readFrom = readFrom;
  }

  /** Null if the read should go to the primary. */
  public @Nullable Endpoint choose(Route shard) {
    Endpoint chosen = null;
    long bestNanos = roundTripNanos(shard.primary());
    List<Endpoint> replicas = shard.replicas();
    turn = (turn + 1) & Integer.MAX_VALUE;
    for (int i = 0; i < replicas.size(); i++) {
      Endpoint replica = replicas.get((turn % replicas.size() + i) % replicas.size());
      if (fit.contains(replica) && readFrom == ReadFrom.REPLICA) {
        return replica;
      }
      if (fit.contains(replica) && roundTripNanos(replica) < bestNanos) {
        bestNanos = roundTripNanos(replica);
        chosen = replica;
      }
    }
    return chosen;
  }

  public boolean areUsed() {
    return readFrom != ReadFrom.PRIMARY;
  }

  /** Leaves a replica out until the next poll. */
  public void failed(Endpoint replica) {
    fit.remove(replica);
  }

  void poll(SlotMap routes) {
    if (polling || !areUsed()) {
      return;
    }
    polling = true;
    samples.keySet().retainAll(routes.nodes());
    fit.retainAll(routes.nodes());
    List<CompletableFuture<?>> answers = new ArrayList<>();
    for (Route shard : routes.shards()) {
      Sample before = samples.get(shard.primary());
      long wanted = before == null ? Long.MAX_VALUE : Math.max(0, before.offset);
      answers.add(sample(shard.primary()));
      for (Endpoint replica : shard.replicas()) {
        answers.add(
            sample(replica)
                .thenApply(offset -> offset >= wanted ? fit.add(replica) : fit.remove(replica)));
      }
    }
    var _ =
        CompletableFuture.allOf(answers.toArray(CompletableFuture<?>[]::new))
            .whenComplete((_, _) -> polling = false);
  }

  /** The round trip is smoothed, so that one slow answer does not move the reads. */
  private CompletableFuture<Long> sample(Endpoint node) {
    long askedNanos = clock.nanos();
    return control
        .offsetOf(node)
        .thenApply(
            offset -> {
              samples.merge(
                  node,
                  new Sample(offset, clock.nanos() - askedNanos),
                  (old, fresh) ->
                      new Sample(offset, (3 * old.roundTripNanos + fresh.roundTripNanos) / 4));
              return offset;
            });
  }

  private long roundTripNanos(Endpoint node) {
    Sample sample = samples.get(node);
    return sample == null ? Long.MAX_VALUE : sample.roundTripNanos;
  }
}
