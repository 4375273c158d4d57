/**
 * The protocol by which slots pass from one shard to another, without the data: the records that
 * both shards keep, the two sides of a handover, and the driver. See
 * docs/internals/slot-migration.md.
 */
@NullMarked
package io.baton.cluster.move;

import org.jspecify.annotations.NullMarked;
