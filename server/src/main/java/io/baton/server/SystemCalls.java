package io.baton.server;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** What a server asks of the operating system, and the JDK does not offer. */
public final class SystemCalls {
  private static final int CPU_SET_WORDS = 16;
  private static final int LINUX_SIGSTOP = 19;

  private SystemCalls() {}

  /** Takes the process away from its terminal. */
  public static void leaveSession() throws IOException {
    call("setsid", FunctionDescriptor.of(JAVA_INT));
  }

  /** Returns once the process is continued. */
  public static void suspendProcess() throws IOException {
    call("raise", FunctionDescriptor.of(JAVA_INT, JAVA_INT), LINUX_SIGSTOP);
  }

  /** Keeps the calling thread, and those that it starts, on these processors. */
  static void pinThread(List<Integer> cpus) throws IOException {
    var set = new BitSet();
    cpus.forEach(set::set);
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment mask =
          arena.allocateFrom(JAVA_LONG, Arrays.copyOf(set.toLongArray(), CPU_SET_WORDS));
      call(
          "sched_setaffinity",
          FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_LONG, ADDRESS),
          0,
          mask.byteSize(),
          mask);
    }
  }

  private static void call(String function, FunctionDescriptor signature, Object... arguments)
      throws IOException {
    Linker linker = Linker.nativeLinker();
    int result;
    try {
      result =
          (int)
              linker
                  .downcallHandle(linker.defaultLookup().findOrThrow(function), signature)
                  .invokeWithArguments(arguments);
    } catch (Throwable e) {
      throw new IOException("this system lacks " + function, e);
    }
    if (result < 0) {
      throw new IOException(function + " failed");
    }
  }
}
