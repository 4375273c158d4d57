/** Hashes and sets, which share their encodings. */
@NullMarked
package io.baton.store.hash;

import org.jspecify.annotations.NullMarked;
