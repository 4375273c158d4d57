/**
 * Slot moves on a node: copying the data, staging it, and joining it with the handover's state
 * machines.
 */
@NullMarked
package io.baton.node.move;

import org.jspecify.annotations.NullMarked;
