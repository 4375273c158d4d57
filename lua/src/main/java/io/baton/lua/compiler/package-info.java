/** Turns Lua source into instructions: tokens, then a tree with its names resolved, then code. */
@NullMarked
package io.baton.lua.compiler;

import org.jspecify.annotations.NullMarked;
