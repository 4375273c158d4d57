package io.baton.node.data;

import static io.baton.node.config.Directives.MAXMEMORY_POLICY;
import static io.baton.node.config.Directives.MAXMEMORY_SAMPLES;

import io.baton.node.config.Directives;
import io.baton.node.config.Settings;
import io.baton.store.Entry;
import io.baton.store.Key;
import io.baton.store.Keyspace;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The best keys to evict among those sampled lately. Samples come from a scan that goes round and
 * round each database: its order is as good as random, and it finds even a lone volatile key.
 */
final class EvictionPool {
  private static final int CAPACITY = 16;

  /** Where few keys qualify, a sample reads this many times more of them. */
  private static final int MAX_WIDENING = 64;

  private final Settings settings;
  private final Dataset dataset;
  private final RandomGenerator random;
  private final long[] cursors;

  /** The best one last. */
  private final List<Candidate> candidates = new ArrayList<>();

  /** A key, and its usage when it was sampled: if that has changed, the score is out of date. */
  record Candidate(Database database, Key key, int usage, long score) {}

  EvictionPool(Settings settings, Dataset dataset, RandomGenerator random) {
    this.settings = settings;
    this.dataset = dataset;
    this.random = random;
    this.cursors = new long[dataset.databases().size()];
    settings.onChange(MAXMEMORY_POLICY, candidates::clear);
  }

  boolean hasAnyToOffer() {
    return dataset.databases().stream().anyMatch(database -> qualifying(database) > 0);
  }

  /** The share of the keys that the policy may take, from 0 to 1. */
  double qualifyingShare() {
    long keys =
        dataset.databases().stream().mapToLong(database -> database.keyspace().size()).sum();
    return (double) dataset.databases().stream().mapToLong(this::qualifying).sum()
        / Math.max(keys, 1);
  }

  /** Samples each database once, and gives up the best key known; null if none was found yet. */
  @Nullable Candidate takeBest() {
    dataset.databases().forEach(this::sample);
    while (!candidates.isEmpty()) {
      Candidate best = candidates.removeLast();
      Entry entry = best.database.keyspace().find(best.key);
      if (entry != null && entry.usage() == best.usage && qualifies(entry)) {
        return best;
      }
    }
    return null;
  }

  private void sample(Database database) {
    long qualifying = qualifying(database);
    if (qualifying > 0) {
      Keyspace keyspace = database.keyspace();
      int count =
          settings.get(MAXMEMORY_SAMPLES)
              * (int) Math.min(keyspace.size() / qualifying, MAX_WIDENING);
      cursors[database.index()] =
          keyspace.scan(cursors[database.index()], count, entry -> offer(database, entry));
    }
  }

  private void offer(Database database, Entry entry) {
    if (!qualifies(entry)) {
      return;
    }
    long score = score(entry);
    int rank = 0;
    while (rank < candidates.size() && candidates.get(rank).score < score) {
      rank++;
    }
    if (rank > 0 || candidates.size() < CAPACITY) {
      Key key = Key.of(entry.key().toArray(), entry.slot());
      candidates.add(rank, new Candidate(database, key, entry.usage(), score));
      if (candidates.size() > CAPACITY) {
        candidates.removeFirst();
      }
    }
  }

  private long qualifying(Database database) {
    Keyspace keyspace = database.keyspace();
    return settings.get(MAXMEMORY_POLICY).takesAnyKey()
        ? keyspace.size()
        : keyspace.sizeWithDeadline();
  }

  private boolean qualifies(Entry entry) {
    return (settings.get(MAXMEMORY_POLICY).takesAnyKey()
            || entry.deadline() != Keyspace.NO_DEADLINE)
        && (dataset.expiry().isDeleting()
            ? dataset.expiry().mayDelete(entry.slot())
            : !settings.get(Directives.REPLICA_IGNORE_MAXMEMORY));
  }

  private long score(Entry entry) {
    return switch (settings.get(MAXMEMORY_POLICY)) {
      case VOLATILE_LRU, ALLKEYS_LRU -> dataset.usage().idleSeconds(entry.usage());
      case VOLATILE_LFU, ALLKEYS_LFU -> -dataset.usage().frequency(entry.usage());
      case VOLATILE_TTL -> -entry.deadline();
      case VOLATILE_RANDOM, ALLKEYS_RANDOM, NOEVICTION -> random.nextLong();
    };
  }
}
