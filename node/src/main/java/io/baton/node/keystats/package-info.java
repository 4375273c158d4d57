/** The hottest and the biggest keys, tracked all the time in bounded memory. */
@NullMarked
package io.baton.node.keystats;

import org.jspecify.annotations.NullMarked;
