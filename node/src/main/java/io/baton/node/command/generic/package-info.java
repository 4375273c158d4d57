/** The commands on keys of any type. */
@NullMarked
package io.baton.node.command.generic;

import org.jspecify.annotations.NullMarked;
