package io.baton.store.memory;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;

/** Memory from the C library of a 64-bit Linux or macOS. Unlike an Arena's, it comes untouched. */
final class Libc {
  private static final boolean LINUX = System.getProperty("os.name").equals("Linux");

  private static final int LINUX_MADV_DONTNEED = 4;
  private static final int LINUX_MADV_HUGEPAGE = 14;
  private static final int LINUX_MADV_NOHUGEPAGE = 15;
  private static final int LINUX_MADV_POPULATE_WRITE = 23;
  private static final int BSD_MADV_FREE = 5;

  private static final MethodHandle ALIGNED_ALLOC =
      function("aligned_alloc", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG));
  private static final MethodHandle FREE = function("free", FunctionDescriptor.ofVoid(JAVA_LONG));

  /** Its result is dropped: advice that is not taken costs speed or memory, never data. */
  private static final MethodHandle MADVISE =
      function("madvise", FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_LONG, JAVA_INT));

  private static final long PAGE_BYTES = pageBytes();

  private Libc() {}

  /** The size must be a multiple of the alignment. */
  static long allocate(long alignment, long size) {
    long address;
    try {
      address = (long) ALIGNED_ALLOC.invokeExact(alignment, size);
    } catch (Throwable e) {
      throw new IllegalStateException("cannot call aligned_alloc", e);
    }
    if (address == Memory.NULL) {
      throw new StoreFullException(size);
    }
    return address;
  }

  static void free(long address) {
    try {
      FREE.invokeExact(address);
    } catch (Throwable e) {
      throw new IllegalStateException("cannot call free", e);
    }
  }

  static void preferHugePages(long address, long size, boolean huge) {
    if (LINUX) {
      advise(address, size, huge ? LINUX_MADV_HUGEPAGE : LINUX_MADV_NOHUGEPAGE);
    }
  }

  /** Has the system provide the pages now. Their contents stay, so any thread may do this. */
  static void populate(long address, long size) {
    if (LINUX) {
      advise(address, size, LINUX_MADV_POPULATE_WRITE);
    }
  }

  /** Lets the system take the pages back. The addresses stay usable; their contents are lost. */
  static void purge(long address, long size) {
    advise(address, size, LINUX ? LINUX_MADV_DONTNEED : BSD_MADV_FREE);
  }

  /** The same for the pages that lie wholly inside a block. */
  static void purgeWithin(long address, long size) {
    long first = (address + PAGE_BYTES - 1) & -PAGE_BYTES;
    long end = (address + size) & -PAGE_BYTES;
    if (first < end) {
      purge(first, end - first);
    }
  }

  private static void advise(long address, long size, int advice) {
    try {
      MADVISE.invokeExact(address, size, advice);
    } catch (Throwable e) {
      throw new IllegalStateException("cannot call madvise", e);
    }
  }

  private static int pageBytes() {
    try {
      return (int) function("getpagesize", FunctionDescriptor.of(JAVA_INT)).invokeExact();
    } catch (Throwable e) {
      throw new IllegalStateException("cannot call getpagesize", e);
    }
  }

  private static MethodHandle function(String name, FunctionDescriptor signature) {
    Linker linker = Linker.nativeLinker();
    return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), signature);
  }
}
