/** Connections, and the path that a request takes from their bytes to its handler. */
@NullMarked
package io.baton.node.client;

import org.jspecify.annotations.NullMarked;
