/**
 * Runs a small cluster in memory once, so that the JVM has loaded and compiled the code of a slot
 * move before clients are held for a real one.
 */
@NullMarked
package io.baton.server.warmup;

import org.jspecify.annotations.NullMarked;
