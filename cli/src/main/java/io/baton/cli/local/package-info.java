/** Servers and clusters as child processes on this machine: Baton's, Valkey's or Redis's. */
@NullMarked
package io.baton.cli.local;

import org.jspecify.annotations.NullMarked;
