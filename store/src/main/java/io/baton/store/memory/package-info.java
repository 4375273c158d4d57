/** Native memory: the slab allocator, access by address, and freeing in bounded steps. */
@NullMarked
package io.baton.store.memory;

import org.jspecify.annotations.NullMarked;
