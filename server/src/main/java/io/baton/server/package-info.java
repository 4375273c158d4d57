/** A node on real sockets, disks and clocks. {@link io.baton.server.BatonServer} runs one. */
@NullMarked
package io.baton.server;

import org.jspecify.annotations.NullMarked;
