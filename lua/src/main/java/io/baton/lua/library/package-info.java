/** The libraries that Valkey gives to scripts. None reaches a file, a clock or a Java object. */
@NullMarked
package io.baton.lua.library;

import org.jspecify.annotations.NullMarked;
