/** The commands that load and run scripts and functions. */
@NullMarked
package io.baton.node.command.script;

import org.jspecify.annotations.NullMarked;
