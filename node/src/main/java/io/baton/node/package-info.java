/** One node, put together from its parts. It reaches the world only through its Environment. */
@NullMarked
package io.baton.node;

import org.jspecify.annotations.NullMarked;
