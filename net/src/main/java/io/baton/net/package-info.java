/**
 * Links, dialling, listening and timers on one Netty event loop, a blocking client for tools, and
 * helpers for files.
 */
@NullMarked
package io.baton.net;

import org.jspecify.annotations.NullMarked;
