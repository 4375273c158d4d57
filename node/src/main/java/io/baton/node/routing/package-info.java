/** Decides whether a command runs here, waits, is redirected or is refused. */
@NullMarked
package io.baton.node.routing;

import org.jspecify.annotations.NullMarked;
