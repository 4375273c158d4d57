package io.baton.server;

import io.baton.node.host.MemoryGauge;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Optional;

/** The memory of this JVM, as the system and the collector see it. */
final class ProcessMemory implements MemoryGauge {
  /** After a collection, this many times as long passes before the next. */
  private static final int REST_FACTOR = 20;

  private final ProcessProbe probe;
  private final long limitBytes;
  private final long heapLimitBytes = Runtime.getRuntime().maxMemory();
  private long nextCollectionNanos = System.nanoTime();

  ProcessMemory(ProcessProbe probe) {
    this.probe = probe;
    this.limitBytes = probe.totalBytes();
  }

  @Override
  public long limitBytes() {
    return limitBytes;
  }

  @Override
  public long residentBytes() {
    return probe.residentBytes();
  }

  @Override
  public long heapLimitBytes() {
    return heapLimitBytes;
  }

  @Override
  public long heapUsedBytes() {
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }

  @Override
  public boolean collectGarbage() {
    long start = System.nanoTime();
    if (start - nextCollectionNanos < 0) {
      return false;
    }
    System.gc();
    trimNativeHeap();
    long end = System.nanoTime();
    nextCollectionNanos = end + REST_FACTOR * (end - start);
    return true;
  }

  /**
   * The C library keeps freed direct buffers until it is told otherwise. Only GNU's can be told.
   */
  private static void trimNativeHeap() {
    Linker linker = Linker.nativeLinker();
    Optional<MemorySegment> trim = linker.defaultLookup().find("malloc_trim");
    try {
      if (trim.isPresent()) {
        linker
            .downcallHandle(trim.get(), FunctionDescriptor.ofVoid(ValueLayout.JAVA_LONG))
            .invokeExact(0L);
      }
    } catch (Throwable e) {
      throw new IllegalStateException("cannot call malloc_trim", e);
    }
  }
}
