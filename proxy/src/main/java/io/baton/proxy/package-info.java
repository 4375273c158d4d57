/** One address that behaves like a single server, in front of a cluster or a standalone group. */
@NullMarked
package io.baton.proxy;

import org.jspecify.annotations.NullMarked;
