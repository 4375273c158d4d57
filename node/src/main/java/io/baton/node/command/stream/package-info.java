/** Commands on streams and their consumer groups. */
@NullMarked
package io.baton.node.command.stream;

import org.jspecify.annotations.NullMarked;
