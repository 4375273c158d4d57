/** Talking to another server: logging in, asking one question, and reading its status replies. */
@NullMarked
package io.baton.protocol.peer;

import org.jspecify.annotations.NullMarked;
