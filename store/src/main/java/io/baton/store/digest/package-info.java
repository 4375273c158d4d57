/** A checksum of keys, for comparing two servers. */
@NullMarked
package io.baton.store.digest;

import org.jspecify.annotations.NullMarked;
