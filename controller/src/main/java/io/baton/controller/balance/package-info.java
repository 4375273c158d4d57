/** Decides which slots go where, from their sizes alone. */
@NullMarked
package io.baton.controller.balance;

import org.jspecify.annotations.NullMarked;
