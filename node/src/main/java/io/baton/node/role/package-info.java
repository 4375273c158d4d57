/**
 * Who leads a shard, and how that changes. {@link io.baton.node.role.Role} holds what clusters and
 * standalone groups share, and an {@link io.baton.node.role.Elector} what differs between them.
 */
@NullMarked
package io.baton.node.role;

import org.jspecify.annotations.NullMarked;
