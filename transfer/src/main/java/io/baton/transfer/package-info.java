/** Copies data into and out of running servers and clusters, as their client or replica. */
@NullMarked
package io.baton.transfer;

import org.jspecify.annotations.NullMarked;
