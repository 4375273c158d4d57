/** The process's signals, as callbacks and interrupts. */
@NullMarked
package io.baton.cli.signal;

import org.jspecify.annotations.NullMarked;
