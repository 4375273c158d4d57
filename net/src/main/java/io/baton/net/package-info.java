/**
 * Links, dialling, listening and timers on one Netty event loop, and a blocking client for tools.
 */
@NullMarked
package io.baton.net;

import org.jspecify.annotations.NullMarked;
