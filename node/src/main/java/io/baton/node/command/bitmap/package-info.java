/** The commands on the bits of strings. Bit 0 is the highest bit of the first byte. */
@NullMarked
package io.baton.node.command.bitmap;

import org.jspecify.annotations.NullMarked;
