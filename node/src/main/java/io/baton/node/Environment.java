package io.baton.node;

import io.baton.protocol.runtime.Clock;
import io.baton.protocol.runtime.Dialer;
import io.baton.protocol.runtime.Disk;
import io.baton.protocol.runtime.Scheduler;
import io.baton.protocol.runtime.Worker;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.slf4j.Logger;

/**
 * All that a node knows of the world, real or simulated.
 *
 * @param workers each worker that this gives runs independently of the others
 */
public record Environment(
    Clock clock,
    Scheduler scheduler,
    Dialer dialer,
    Disk disk,
    Supplier<Worker> workers,
    RandomGenerator random,
    Logger log,
    Host host) {}
