/** Tells clients that cache keys when their copies have gone stale. */
@NullMarked
package io.baton.node.tracking;

import org.jspecify.annotations.NullMarked;
