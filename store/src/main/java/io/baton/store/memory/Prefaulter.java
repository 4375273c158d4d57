package io.baton.store.memory;

import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Gets memory from the system on another thread, just before the store needs it. The first touch of
 * a huge page can take milliseconds in a virtual machine, and every client would wait for that.
 */
final class Prefaulter {
  private static final int MAX_WAITING = 4;

  /** Its thread ends when it has no work. Work that is dropped costs only speed. */
  private final Executor thread =
      new ThreadPoolExecutor(
          0,
          1,
          1,
          TimeUnit.SECONDS,
          new ArrayBlockingQueue<>(MAX_WAITING),
          Thread.ofPlatform().daemon().name("baton-prefault").factory(),
          new ThreadPoolExecutor.DiscardOldestPolicy());

  void expect(long address, long size) {
    thread.execute(() -> Libc.populate(address, size));
  }
}
