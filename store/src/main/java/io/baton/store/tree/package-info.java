/** The counted B+ tree that holds large lists, sorted sets and streams. */
@NullMarked
package io.baton.store.tree;

import org.jspecify.annotations.NullMarked;
