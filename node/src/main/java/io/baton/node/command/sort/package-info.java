/** SORT, which reads lists, sets and sorted sets alike. */
@NullMarked
package io.baton.node.command.sort;

import org.jspecify.annotations.NullMarked;
