/** What a failover does to a node: its clients, its stream and its moves. */
@NullMarked
package io.baton.node.failover;

import org.jspecify.annotations.NullMarked;
