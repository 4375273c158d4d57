/** The commands that move slots: those for operators, and those that drivers and nodes send. */
@NullMarked
package io.baton.node.command.move;

import org.jspecify.annotations.NullMarked;
