/** A connection to a node for code that may block its thread. */
@NullMarked
package io.baton.remote.blocking;

import org.jspecify.annotations.NullMarked;
