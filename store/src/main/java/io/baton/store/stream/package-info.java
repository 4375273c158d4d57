/** Streams, with their consumer groups. */
@NullMarked
package io.baton.store.stream;

import org.jspecify.annotations.NullMarked;
