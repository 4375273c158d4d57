package io.baton.proxy.gateway;

import io.baton.runtime.Endpoint;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The seeds, the nodes that primaries have listed as their replicas, and the last known primary.
 */
final class KnownNodes {
  private static final int MAX_LEARNED = 64;

  private final List<Endpoint> seeds;
  private final SequencedSet<Endpoint> learned = new LinkedHashSet<>();
  private final Consumer<Endpoint> onNewPrimary;
  private final boolean proxies;
  private @Nullable Endpoint primary;

  KnownNodes(GatewayOptions options, Consumer<Endpoint> onNewPrimary) {
    this.seeds = new ArrayList<>(options.seeds());
    this.proxies = options.proxies();
    this.onNewPrimary = onNewPrimary;
  }

  /** Where to look for the primary, the likeliest first. */
  List<Endpoint> candidates() {
    if (proxies) {
      return List.copyOf(seeds);
    }
    return Stream.of(Stream.ofNullable(primary), learned.stream(), seeds.stream())
        .flatMap(nodes -> nodes)
        .distinct()
        .toList();
  }

  /** A new client goes to the next proxy. */
  void takeTurn() {
    if (proxies) {
      Collections.rotate(seeds, -1);
    }
  }

  void found(Endpoint leader, List<Endpoint> replicas) {
    if (proxies) {
      return;
    }
    replicas.forEach(learned::addFirst);
    learned.addFirst(leader);
    while (learned.size() > MAX_LEARNED) {
      learned.removeLast();
    }
    if (!leader.equals(primary)) {
      primary = leader;
      onNewPrimary.accept(leader);
    }
  }
}
