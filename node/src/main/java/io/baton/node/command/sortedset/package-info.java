/** Commands on sorted sets. */
@NullMarked
package io.baton.node.command.sortedset;

import org.jspecify.annotations.NullMarked;
