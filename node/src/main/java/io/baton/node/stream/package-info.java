/**
 * The replication stream, which replicas and the append-only file consume, and the commit barrier.
 */
@NullMarked
package io.baton.node.stream;

import org.jspecify.annotations.NullMarked;
