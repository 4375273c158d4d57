/**
 * The forms in which data leaves and enters a store: RDB files, DUMP payloads and the pieces of a
 * moving slot.
 */
@NullMarked
package io.baton.store.rdb;

import org.jspecify.annotations.NullMarked;
