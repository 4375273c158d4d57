package io.baton.node.client;

import io.baton.node.call.CommandException;
import io.baton.node.config.Directives;
import io.baton.node.config.Settings;
import io.baton.node.data.MemoryBudget;
import io.baton.node.data.MemoryBudget.Kind;
import io.baton.node.host.Environment;
import io.baton.node.stats.Stats;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;

/** Keeps the buffers of all clients together within a limit, by closing those with the largest. */
final class ClientMemory {
  /** The limit whatever is configured, as a share of the heap's. Direct memory is as large. */
  private static final int MAX_HEAP_PERCENT = 75;

  /** What they ask the node to remember stays for long, and so may take less of the heap. */
  private static final int MAX_REMEMBERED_HEAP_PERCENT = 25;

  private static final long MIN_BYTES = 128 << 10;

  /** Clients keep this much even in a process that is short of memory for other reasons. */
  private static final long ASSURED_BYTES = 16 << 20;

  private final Settings settings;
  private final Environment environment;
  private final Stats stats;
  private final MemoryBudget budget;
  private final long maxBytes;
  private final long maxRememberedBytes;

  /** Those that had any memory when they were last seen. Output may have left since. */
  private final List<Connection> holders = new ArrayList<>();

  private long rememberedBytes;

  /** Long arguments and replies. The store counts them, and only a limit that is given applies. */
  private long pagedBytes;

  private boolean evictionScheduled;

  ClientMemory(Settings settings, Environment environment, Stats stats, MemoryBudget budget) {
    this.settings = settings;
    this.environment = environment;
    this.stats = stats;
    this.budget = budget;
    long heapBytes = environment.host().memory().heapLimitBytes();
    this.maxBytes = heapBytes / 100 * MAX_HEAP_PERCENT;
    this.maxRememberedBytes = heapBytes / 100 * MAX_REMEMBERED_HEAP_PERCENT;
    settings.onChange(Directives.MAXMEMORY_CLIENTS, this::evictIfOver);
  }

  void review(Connection client) {
    recount(client);
    evictIfOver();
  }

  void recount(Connection client) {
    long bytes = client.isClosed() || client.stream() != null ? 0 : client.memoryBytes();
    long paged = bytes == 0 ? 0 : client.pagedBytes();
    long morePaged = paged - client.countedPagedBytes;
    budget.charge(Kind.CLIENTS, bytes - client.countedBytes - morePaged);
    pagedBytes += morePaged;
    client.countedBytes = bytes;
    client.countedPagedBytes = paged;
    if (bytes > 0 && !client.holdsMemory) {
      client.holdsMemory = true;
      holders.add(client);
    }
  }

  void requireRoomToRemember(long bytes) {
    if (bytes > maxRememberedBytes - rememberedBytes) {
      throw new CommandException(
          "OOM subscriptions, watched keys, tracked prefixes and blocked commands may together take"
              + " "
              + maxRememberedBytes
              + " bytes");
    }
    if (bytes > 0 && !budget.fitsOnHeap(bytes)) {
      throw new CommandException("OOM " + MemoryBudget.REFUSAL);
    }
  }

  /** Whether a client's output may grow. One command's reply is not reviewed until it is whole. */
  boolean hasRoom(long unsentBytes, int moreBytes) {
    return unsentBytes <= MIN_BYTES
        || unsentBytes + budget.charged(Kind.CLIENTS) <= ASSURED_BYTES
        || budget.fitsOffHeap(moreBytes);
  }

  void countRemembered(long change) {
    rememberedBytes += change;
  }

  void tick() {
    recountAll();
    evictIfOver();
  }

  private void recountAll() {
    int kept = 0;
    for (int i = 0; i < holders.size(); i++) {
      Connection client = holders.get(i);
      recount(client);
      client.holdsMemory = client.countedBytes > 0;
      if (client.holdsMemory) {
        holders.set(kept++, client);
      }
    }
    while (holders.size() > kept) {
      holders.removeLast();
    }
  }

  private boolean isOver() {
    long bytes = budget.charged(Kind.CLIENTS);
    return bytes + pagedBytes > MIN_BYTES
        && (isOverGivenLimit() || (bytes > MIN_BYTES && bytes > limit()));
  }

  private boolean isOverGivenLimit() {
    long given = givenLimit();
    return given > 0 && budget.charged(Kind.CLIENTS) + pagedBytes > Math.max(MIN_BYTES, given);
  }

  private long givenLimit() {
    long given = settings.get(Directives.MAXMEMORY_CLIENTS);
    return given < 0 ? settings.get(Directives.MAXMEMORY) / 100 * -given : given;
  }

  private void evictIfOver() {
    if (!evictionScheduled && isOver()) {
      evictionScheduled = true;

      environment.scheduler().endOfTurn(this::evict);
    }
  }

  private void evict() {
    recountAll();
    // Fixed now, since the process gives memory back only some time after a client has gone.
    long limit = Math.max(MIN_BYTES, limit());
    boolean withPages = isOverGivenLimit();
    Iterator<Connection> largestFirst =
        holders.stream()
            .filter(client -> !client.labels().exemptFromEviction)
            .sorted(
                Comparator.comparingLong(
                    client -> (withPages ? 0 : client.countedPagedBytes) - client.countedBytes))
            .iterator();
    while ((budget.charged(Kind.CLIENTS) > limit || isOverGivenLimit()) && largestFirst.hasNext()) {
      Connection victim = largestFirst.next();
      environment
          .log()
          .warn(
              "Closed the connection from {}: over maxmemory-clients, or what memory allows",
              victim.remote());
      stats.count(Stats.Counter.EVICTED_CLIENTS);
      victim.abort();
    }
    evictionScheduled = false;
  }

  private long limit() {
    long bytes = givenLimit();
    long fitting =
        Math.max(ASSURED_BYTES, budget.charged(Kind.CLIENTS) + Math.min(0, budget.roomBytes()));
    return Math.min(bytes == 0 ? maxBytes : Math.min(bytes, maxBytes), fitting);
  }
}
