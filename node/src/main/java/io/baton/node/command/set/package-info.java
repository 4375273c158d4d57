/** Commands on sets. */
@NullMarked
package io.baton.node.command.set;

import org.jspecify.annotations.NullMarked;
