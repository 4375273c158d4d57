package io.baton.node.role;

import io.baton.node.data.Dataset;
import io.baton.node.host.Environment;
import io.baton.node.replication.Replication;
import io.baton.node.sync.SyncMode;

/** The parts of leading that work with either elector: the lease, and handing over to stop. */
public final class Role {
  private final Environment environment;
  private final Dataset dataset;
  private final Replication replication;
  private final Elector elector;
  private final RoleHost host;
  private final Lease lease;
  private long redirects;

  public Role(
      Elector elector,
      Environment environment,
      Dataset dataset,
      Replication replication,
      SyncMode sync,
      RoleHost host) {
    this.elector = elector;
    this.host = host;
    this.environment = environment;
    this.dataset = dataset;
    this.replication = replication;
    this.lease = new Lease(elector, environment, dataset, sync, host);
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
    return new Departure(
        elector, environment, replication, dataset.holds(), () -> redirects, host::draining, then);
  }
}
