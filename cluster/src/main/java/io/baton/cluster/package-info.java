/**
 * The entry point to the cluster bus, which joins membership, failover and pub/sub for one node.
 */
@NullMarked
package io.baton.cluster;

import org.jspecify.annotations.NullMarked;
