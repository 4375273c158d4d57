/** Keeps Lua scripts and function libraries, and runs them. */
@NullMarked
package io.baton.node.script;

import org.jspecify.annotations.NullMarked;
