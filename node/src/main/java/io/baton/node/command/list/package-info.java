/** Commands on lists. */
@NullMarked
package io.baton.node.command.list;

import org.jspecify.annotations.NullMarked;
