package io.baton.proxy.admission;

import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import org.slf4j.Logger;

/** Keeps clients from taking the descriptors that serving them, or refusing one, needs. */
public final class DescriptorLimit {
  /** For the loops, the warm-up, the HTTP port and the first shared connections. */
  private static final int RESERVED = 96;

  /** A proxy's client may need a connection to a node for itself, but most never do. */
  private static final int MAX_PRIVATE_CONNECTIONS = 8192;

  private DescriptorLimit() {}

  public static int ofProxy(int wantedClients, Logger log) {
    return maxClients(wantedClients, MAX_PRIVATE_CONNECTIONS, log);
  }

  public static int ofGateway(int wantedClients, Logger log) {
    return maxClients(wantedClients, Integer.MAX_VALUE, log);
  }

  /** How many of the wanted clients there are descriptors for, if some take two. */
  private static int maxClients(int wanted, int mostThatTakeTwo, Logger log) {
    if (!(ManagementFactory.getOperatingSystemMXBean()
        instanceof UnixOperatingSystemMXBean system)) {
      return wanted;
    }
    long limit = system.getMaxFileDescriptorCount();
    long free = limit - system.getOpenFileDescriptorCount() - RESERVED;
    int possible = Math.clamp(Math.max(free / 2, free - mostThatTakeTwo), 1, wanted);
    if (possible < wanted) {
      log.warn("Serving at most {} clients, since ulimit -n is {}", possible, limit);
    }
    return possible;
  }
}
