/** The commands on strings. */
@NullMarked
package io.baton.node.command.string;

import org.jspecify.annotations.NullMarked;
