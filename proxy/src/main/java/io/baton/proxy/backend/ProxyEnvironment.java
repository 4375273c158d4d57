package io.baton.proxy.backend;

import io.baton.runtime.Clock;
import io.baton.runtime.Dialer;
import io.baton.runtime.Scheduler;
import java.util.concurrent.Executor;
import java.util.random.RandomGenerator;
import org.slf4j.Logger;

/**
 * All that one thread of a proxy or gateway knows of the world, so that the simulator can run it.
 *
 * @param executor takes tasks from other threads
 */
public record ProxyEnvironment(
    Scheduler scheduler,
    Executor executor,
    Dialer dialer,
    Clock clock,
    RandomGenerator random,
    Logger log) {}
