/** Sorted sets. */
@NullMarked
package io.baton.store.sortedset;

import org.jspecify.annotations.NullMarked;
