/** MULTI, EXEC and WATCH. */
@NullMarked
package io.baton.node.command.transaction;

import org.jspecify.annotations.NullMarked;
