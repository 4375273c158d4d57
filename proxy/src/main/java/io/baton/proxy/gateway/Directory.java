package io.baton.proxy.gateway;

import io.baton.protocol.runtime.Endpoint;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The nodes of the group, as far as they have named each other, and which was last its primary. */
final class Directory {
  private static final int MAX_LEARNED = 64;

  private final List<Endpoint> seeds;
  private final SequencedSet<Endpoint> learned = new LinkedHashSet<>();
  private final Consumer<Endpoint> onNewPrimary;
  private @Nullable Endpoint primary;

  Directory(List<Endpoint> seeds, Consumer<Endpoint> onNewPrimary) {
    this.seeds = seeds;
    this.onNewPrimary = onNewPrimary;
  }

  /** Where to look for the primary, the likeliest first. */
  List<Endpoint> candidates() {
    return Stream.of(Stream.ofNullable(primary), learned.stream(), seeds.stream())
        .flatMap(nodes -> nodes)
        .distinct()
        .toList();
  }

  void found(Endpoint leader, List<Endpoint> replicas) {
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
