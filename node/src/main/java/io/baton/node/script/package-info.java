/** Keeps Lua scripts and function libraries, and the machines that they run on. */
@NullMarked
package io.baton.node.script;

import org.jspecify.annotations.NullMarked;
