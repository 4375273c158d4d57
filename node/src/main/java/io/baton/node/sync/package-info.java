/** Synchronous mode: the in-sync set, and the replies that wait for it. */
@NullMarked
package io.baton.node.sync;

import org.jspecify.annotations.NullMarked;
