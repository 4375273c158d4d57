/**
 * The seam between Baton's logic and the world. The server implements these interfaces with
 * sockets, threads and clocks; the simulator implements them from a seed. Every method is called,
 * and every callback runs, on the one thread that owns the caller.
 */
@NullMarked
package io.baton.runtime;

import org.jspecify.annotations.NullMarked;
