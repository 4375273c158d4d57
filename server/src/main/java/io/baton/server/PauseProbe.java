package io.baton.server;

import io.baton.node.host.JvmPauses;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Asks the JVM how long it has stopped its threads. */
final class PauseProbe {
  private boolean wanted;
  private volatile Supplier<@Nullable JvmPauses> source = () -> null;

  /** Null at first, while another thread loads the classes that it takes. */
  @Nullable JvmPauses read() {
    if (!wanted) {
      wanted = true;
      Thread.ofPlatform().daemon().name("baton-probe").start(this::open);
    }
    return source.get();
  }

  private void open() {
    // A concurrent collector has further beans, whose time is no pause.
    List<GarbageCollectorMXBean> collectors =
        ManagementFactory.getGarbageCollectorMXBeans().stream()
            .filter(bean -> !bean.getName().endsWith("Cycles"))
            .toList();
    LongSupplier safepoints = safepointMillis();
    Supplier<@Nullable JvmPauses> opened =
        () ->
            new JvmPauses(
                collectors.stream().mapToLong(GarbageCollectorMXBean::getCollectionTime).sum(),
                safepoints.getAsLong());
    var _ = opened.get();
    source = opened;
  }

  /** No public interface has this. It stays 0 unless the JVM's options export the package. */
  private static LongSupplier safepointMillis() {
    try {
      Object bean =
          Class.forName("sun.management.ManagementFactoryHelper")
              .getMethod("getHotspotRuntimeMBean")
              .invoke(null);
      Method total =
          Class.forName("sun.management.HotspotRuntimeMBean").getMethod("getTotalSafepointTime");
      return () -> {
        try {
          return (Long) total.invoke(bean);
        } catch (ReflectiveOperationException e) {
          throw new LinkageError("cannot read the time at safepoints", e);
        }
      };
    } catch (ReflectiveOperationException e) {
      return () -> 0;
    }
  }
}
