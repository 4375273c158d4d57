/** Production nodes on a simulated clock, network and disk. See docs/simulator.md. */
@NullMarked
package io.baton.verify.sim;

import org.jspecify.annotations.NullMarked;
