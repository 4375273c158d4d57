package io.baton.cluster.membership;

import io.baton.cluster.model.Address;
import io.baton.cluster.model.Profile;

/**
 * How a node presents itself on the bus.
 *
 * @param ip what other nodes should dial, or empty to let them see for themselves
 * @param port the announced client port, or 0 for the real one
 * @param busPort the announced bus port, or 0 for the real one
 */
public record BusOptions(
    String ip, int port, int busPort, Profile profile, boolean compactHeartbeats) {
  public static final BusOptions DEFAULT = new BusOptions("", 0, 0, Profile.NONE, true);

  /** Whether the bus can carry this as an IP. A short host name passes too, as in Valkey. */
  public static boolean fitsAsIp(String text) {
    return Address.fits(text);
  }
}
