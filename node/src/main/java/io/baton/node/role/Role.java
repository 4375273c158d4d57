package io.baton.node.role;

import io.baton.node.Node;

/** The parts of leading that do not depend on the elector: the lease, and stopping. */
public final class Role {
  private final Node node;
  private final Elector elector;
  private final Lease lease;
  private long redirects;

  private Role(Node node, Elector elector) {
    this.node = node;
    this.elector = elector;
    this.lease = new Lease(node, elector);
  }

  public static Role inCluster(Node node) {
    return new Role(node, new BusElector(node.cluster().failover(), node.settings()));
  }

  public static Role standalone(Node node) {
    return new Role(node, new ControllerElector(node.group(), node.switchovers()));
  }

  public Lease lease() {
    return lease;
  }

  /** Whether anything but an operator's command can change who leads. */
  public boolean hasElector() {
    return elector.isPresent();
  }

  /** Says that a client was sent to another node. */
  public void countRedirect() {
    redirects++;
  }

  /** Hands over before a stop. {@code then} runs whether or not a replica took over. */
  public Departure departure(Runnable then) {
    return new Departure(node, elector, () -> redirects, then);
  }
}
