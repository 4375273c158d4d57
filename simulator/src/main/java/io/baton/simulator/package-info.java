/**
 * The runtime interfaces, implemented from a seed: machines, processes, a network and disks on one
 * queue of events. Any module's tests can run production code in it. Not shipped.
 */
@NullMarked
package io.baton.simulator;

import org.jspecify.annotations.NullMarked;
