/** The commands about the node as a whole. */
@NullMarked
package io.baton.node.command.server;

import org.jspecify.annotations.NullMarked;
