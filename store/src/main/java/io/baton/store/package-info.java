/**
 * The keyspace in off-heap memory, its hash tables and strings, and frozen views of it. One thread
 * uses a store, and no address leaves this module.
 */
@NullMarked
package io.baton.store;

import org.jspecify.annotations.NullMarked;
