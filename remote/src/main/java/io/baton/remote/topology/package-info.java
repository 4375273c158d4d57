/** Immutable values for what nodes say about their cluster or group, and their parsers. */
@NullMarked
package io.baton.remote.topology;

import org.jspecify.annotations.NullMarked;
