/** Runs scripts and functions on behalf of clients. */
@NullMarked
package io.baton.node.eval;

import org.jspecify.annotations.NullMarked;
