/** The one declaration of every command. Routing, COMMAND and the reference page all read it. */
@NullMarked
package io.baton.protocol.command;

import org.jspecify.annotations.NullMarked;
