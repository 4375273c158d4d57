/** Follows a standalone primary through switchovers, on top of valkey-java. */
@NullMarked
package io.baton.client;

import org.jspecify.annotations.NullMarked;
