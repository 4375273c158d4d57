/** Pipelined connections to nodes, on the runtime interfaces, and the meaning of their errors. */
@NullMarked
package io.baton.remote;

import org.jspecify.annotations.NullMarked;
