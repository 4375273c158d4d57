/** The ACL commands. */
@NullMarked
package io.baton.node.command.access;

import org.jspecify.annotations.NullMarked;
