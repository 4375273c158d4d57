/** Key slots, and the numbers and patterns that commands are written with. */
@NullMarked
package io.baton.protocol;

import org.jspecify.annotations.NullMarked;
