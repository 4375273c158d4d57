package io.baton.cli.signal;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/**
 * Handles POSIX signals. A shutdown hook will not do, since it cannot decide to keep running or
 * choose the exit code. The JDK's API for this is reached by reflection, because naming it draws a
 * compiler warning that cannot be suppressed.
 */
public final class Signals {
  private Signals() {}

  /** Runs the action on a new thread whenever one of the signals, such as "TERM", arrives. */
  public static void on(Runnable action, String... names) {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
      MethodHandle run =
          MethodHandles.publicLookup()
              .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
              .bindTo(action);
      Object handler =
          MethodHandleProxies.asInterfaceInstance(
              handlerType, MethodHandles.dropArguments(run, 0, signal));
      for (String name : names) {
        signal
            .getMethod("handle", signal, handlerType)
            .invoke(null, signal.getConstructor(String.class).newInstance(name), handler);
      }
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("this JVM cannot handle signals", e);
    }
  }

  /**
   * Turns Ctrl-C and SIGTERM into an interrupt of the calling thread, and outlives the terminal.
   */
  public static void interruptThisServer() {
    on(Thread.currentThread()::interrupt, "INT", "TERM");
    on(() -> {}, "HUP");
  }

  /** Turns Ctrl-C, SIGTERM and a closed terminal into an interrupt of the calling thread. */
  public static void interruptThisThread() {
    on(Thread.currentThread()::interrupt, "INT", "TERM", "HUP");
  }
}
