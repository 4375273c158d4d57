/** The commands about the connection that sends them. */
@NullMarked
package io.baton.node.command.connection;

import org.jspecify.annotations.NullMarked;
