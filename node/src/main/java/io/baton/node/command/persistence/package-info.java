/** The commands that save the data and stop the node. */
@NullMarked
package io.baton.node.command.persistence;

import org.jspecify.annotations.NullMarked;
