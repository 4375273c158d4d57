/** Lua's values, and the register machine that runs compiled functions in bounded steps. */
@NullMarked
package io.baton.lua.vm;

import org.jspecify.annotations.NullMarked;
