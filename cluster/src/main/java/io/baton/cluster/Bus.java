package io.baton.cluster;

import io.baton.runtime.Clock;
import java.util.random.RandomGenerator;
import org.slf4j.Logger;

/** The parts of a node's bus that failover is built on. */
record Bus(
    Topology topology,
    Ownership ownership,
    Epochs epochs,
    Roster roster,
    Composer composer,
    Persistence persistence,
    ClusterHost host,
    Clock clock,
    RandomGenerator random,
    Logger log) {}
