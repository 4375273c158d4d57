package io.baton.proxy.admission;

import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import org.slf4j.Logger;

/** Keeps clients from taking the descriptors that serving them, or refusing one, needs. */
public final class DescriptorLimit {
  /** For the loops, the warm-up, the HTTP port and the first shared connections. */
  private static final int RESERVED = 96;

  /** A client may need a connection to a node for itself. */
  private static final int PER_CLIENT = 2;

  private DescriptorLimit() {}

  /** How many of the wanted clients this process has descriptors for. */
  public static int maxClients(int wanted, Logger log) {
    if (!(ManagementFactory.getOperatingSystemMXBean()
        instanceof UnixOperatingSystemMXBean system)) {
      return wanted;
    }
    long limit = system.getMaxFileDescriptorCount();
    int possible =
        Math.clamp(
            (limit - system.getOpenFileDescriptorCount() - RESERVED) / PER_CLIENT, 1, wanted);
    if (possible < wanted) {
      log.warn("Serving at most {} clients, since ulimit -n is {}", possible, limit);
    }
    return possible;
  }
}
