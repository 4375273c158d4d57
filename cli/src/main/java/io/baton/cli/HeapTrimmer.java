package io.baton.cli;

import java.util.concurrent.TimeUnit;

/**
 * Keeps the heap near the size of what is alive in it. The serial collector lets garbage fill the
 * old generation up to the heap's limit, and gives memory back only after a full collection. So one
 * is asked for when the heap has grown, and ever more rarely for as long as it stays large.
 */
final class HeapTrimmer {
  private static final long POLL_MILLIS = 100;

  /** A heap of this size is not worth a pause. */
  private static final long SMALL_BYTES = 48 << 20;

  /** A collection is followed by a rest that is this many times as long, whatever the heap does. */
  private static final int REST_FACTOR = 20;

  private static final long FIRST_RETRY_MILLIS = 1000;
  private static final long LAST_RETRY_MILLIS = TimeUnit.MINUTES.toMillis(5);

  /** The heap's size after the last collection. */
  private long trimmedBytes;

  private long restUntilMillis;
  private long retryAtMillis;
  private long retryMillis = FIRST_RETRY_MILLIS;

  static void start() {
    Thread.ofPlatform().daemon().name("baton-heap-trimmer").start(new HeapTrimmer()::run);
  }

  boolean isDue(long nowMillis, long heapBytes) {
    trimmedBytes = Math.min(trimmedBytes, heapBytes);
    return heapBytes > SMALL_BYTES
        && nowMillis >= restUntilMillis
        && (hasGrown(heapBytes) || nowMillis >= retryAtMillis);
  }

  void collected(long startMillis, long endMillis, long bytesBefore, long bytesAfter) {
    retryMillis =
        hasGrown(bytesBefore) ? FIRST_RETRY_MILLIS : Math.min(2 * retryMillis, LAST_RETRY_MILLIS);
    trimmedBytes = bytesAfter;
    restUntilMillis = endMillis + REST_FACTOR * (endMillis - startMillis);
    retryAtMillis = restUntilMillis + retryMillis;
  }

  private boolean hasGrown(long heapBytes) {
    return heapBytes > trimmedBytes + trimmedBytes / 2;
  }

  private void run() {
    Runtime runtime = Runtime.getRuntime();
    long origin = System.nanoTime();
    try {
      while (true) {
        Thread.sleep(POLL_MILLIS);
        long start = millisSince(origin);
        long before = runtime.totalMemory();
        if (isDue(start, before)) {
          System.gc();
          collected(start, millisSince(origin), before, runtime.totalMemory());
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static long millisSince(long nanos) {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - nanos);
  }
}
