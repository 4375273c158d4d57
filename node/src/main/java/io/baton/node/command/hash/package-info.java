/** Commands on hashes and on the deadlines of their fields. */
@NullMarked
package io.baton.node.command.hash;

import org.jspecify.annotations.NullMarked;
