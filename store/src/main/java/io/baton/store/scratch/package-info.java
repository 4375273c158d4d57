/**
 * Working memory for whoever needs it in proportion to the data. The first few kilobytes of each
 * structure are on the heap, so a small job never fails. The rest is in the store's blocks: it is
 * counted, may be refused with {@code StoreFullException}, and is free again once it is closed.
 */
@NullMarked
package io.baton.store.scratch;

import org.jspecify.annotations.NullMarked;
