package io.baton.proxy.memory;

import io.baton.remote.ReplyMemory;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/**
 * The limit on the buffers of all of a process's connections. Each thread counts in a {@link Share}
 * of its own. Past the limit, the threads that hold more than their part close their largest
 * connections.
 */
public final class BufferBudget {
  /** A byte may be in a growing array, in a copy and in a link's queue, all at once. */
  private static final int HEAP_BYTES_PER_BYTE = 3;

  /**
   * A thread tells the others only of changes this large, which keeps them off each other's cache.
   */
  private static final long GRAIN_BYTES = 256 << 10;

  private final long limitBytes;
  private final AtomicLong totalBytes = new AtomicLong();
  private final List<Share> shares = new CopyOnWriteArrayList<>();

  public BufferBudget(long limitBytes) {
    this.limitBytes = limitBytes;
  }

  /** As much as this JVM can hold. */
  public static BufferBudget ofThisProcess() {
    return new BufferBudget(Runtime.getRuntime().maxMemory() / HEAP_BYTES_PER_BYTE);
  }

  /** Only that thread may use the result. */
  public Share shareFor(Executor thread) {
    var share = new Share(thread);
    shares.add(share);
    return share;
  }

  /** One thread's connections. */
  public final class Share implements ReplyMemory {
    private final Executor thread;
    private final Set<Account> accounts = new LinkedHashSet<>();
    private final AtomicBoolean evictionScheduled = new AtomicBoolean();
    private long bytes;
    private long toldBytes;

    private Share(Executor thread) {
      this.thread = thread;
    }

    /**
     * Begins to count a connection.
     *
     * @param size what a connection holds now
     * @param evict closes it, and frees its buffers at once
     */
    public Account open(LongSupplier size, Runnable evict) {
      var account = new Account(size, evict);
      accounts.add(account);
      return account;
    }

    /** A small reply always fits, so that others' large buffers fail no ordinary request. */
    @Override
    public boolean grow(long heldBytes, long moreBytes) {
      boolean fits =
          heldBytes + moreBytes <= GRAIN_BYTES
              || totalBytes.get() + GRAIN_BYTES + moreBytes <= limitBytes;
      add(fits ? moreBytes : 0);
      return fits;
    }

    @Override
    public void release(long heldBytes) {
      add(-heldBytes);
    }

    private void add(long change) {
      bytes += change;
      if (Math.abs(bytes - toldBytes) >= GRAIN_BYTES) {
        long total = totalBytes.addAndGet(bytes - toldBytes);
        toldBytes = bytes;
        if (total > limitBytes && change > 0) {
          shares.forEach(Share::scheduleEviction);
        }
      }
    }

    private void scheduleEviction() {
      if (!evictionScheduled.getAndSet(true)) {
        thread.execute(this::evict);
      }
    }

    private void evict() {
      accounts.forEach(Account::recount);
      Iterator<Account> largestFirst =
          accounts.stream()
              .filter(account -> account.countedBytes > 0)
              .sorted(Comparator.comparingLong(account -> -account.countedBytes))
              .toList()
              .iterator();
      while (totalBytes.get() > limitBytes
          && bytes > limitBytes / shares.size()
          && largestFirst.hasNext()) {
        Account victim = largestFirst.next();
        victim.close();
        victim.evict.run();
      }
      evictionScheduled.set(false);
    }

    /** One connection's part. */
    public final class Account {
      private final LongSupplier size;
      private final Runnable evict;
      private long countedBytes;
      private boolean closed;

      private Account(LongSupplier size, Runnable evict) {
        this.size = size;
        this.evict = evict;
      }

      /**
       * Says that the connection's buffers may have changed. It is never evicted inside this call.
       */
      public void recount() {
        long now = closed ? 0 : size.getAsLong();
        add(now - countedBytes);
        countedBytes = now;
      }

      public void close() {
        closed = true;
        accounts.remove(this);
        recount();
      }
    }
  }
}
