/** Reusable views of bytes, and buffers, on the Java heap. */
@NullMarked
package io.baton.store.bytes;

import org.jspecify.annotations.NullMarked;
