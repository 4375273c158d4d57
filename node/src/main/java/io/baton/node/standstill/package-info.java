/** Keeps the rest of the node still while a script is suspended halfway. */
@NullMarked
package io.baton.node.standstill;

import org.jspecify.annotations.NullMarked;
