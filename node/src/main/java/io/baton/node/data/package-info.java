/**
 * The node's databases: what expiry lets a command see, and the one exit that every write leaves
 * by.
 */
@NullMarked
package io.baton.node.data;

import org.jspecify.annotations.NullMarked;
