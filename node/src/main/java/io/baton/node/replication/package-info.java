/** Both ends of PSYNC replication, compatible with Valkey's. */
@NullMarked
package io.baton.node.replication;

import org.jspecify.annotations.NullMarked;
