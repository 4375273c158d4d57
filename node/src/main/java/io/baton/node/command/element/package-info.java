/** What the commands on hashes and on sets do alike. */
@NullMarked
package io.baton.node.command.element;

import org.jspecify.annotations.NullMarked;
