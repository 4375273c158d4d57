package io.baton.node.host;

import io.baton.cluster.model.NodeId;
import io.baton.runtime.Clock;
import io.baton.runtime.Dialer;
import io.baton.runtime.Disk;
import io.baton.runtime.Scheduler;
import io.baton.runtime.Worker;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.slf4j.Logger;

/**
 * All that a node knows of the world, real or simulated.
 *
 * @param replicationDialer for replication and slot moves, which may differ from the rest in TLS
 * @param workers each worker that this gives runs independently of the others
 */
public record Environment(
    Clock clock,
    Scheduler scheduler,
    Dialer dialer,
    Dialer replicationDialer,
    Disk disk,
    Supplier<Worker> workers,
    RandomGenerator random,
    Logger log,
    Host host) {
  /** Forty random hexadecimal digits. */
  public String newId() {
    return NodeId.random(random).hex();
  }
}
