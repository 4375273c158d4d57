/** The commands that set up and observe replication. */
@NullMarked
package io.baton.node.command.replication;

import org.jspecify.annotations.NullMarked;
