/** Replaces a shard's primary: elections, votes, manual failover and restart recovery. */
@NullMarked
package io.baton.cluster.failover;

import org.jspecify.annotations.NullMarked;
