/**
 * The keyspace in off-heap memory, and frozen views of it. One thread uses a store, and no address
 * leaves this package.
 */
@NullMarked
package io.baton.store;

import org.jspecify.annotations.NullMarked;
