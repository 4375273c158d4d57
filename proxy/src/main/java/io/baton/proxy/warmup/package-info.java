/** Runs a second proxy or gateway for a moment, so that the JVM compiles the real one's code. */
@NullMarked
package io.baton.proxy.warmup;

import org.jspecify.annotations.NullMarked;
