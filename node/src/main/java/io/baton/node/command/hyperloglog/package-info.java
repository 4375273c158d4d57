/** HyperLogLogs, stored as strings in Valkey's own layout. */
@NullMarked
package io.baton.node.command.hyperloglog;

import org.jspecify.annotations.NullMarked;
