package io.baton.node.replication;

import io.baton.node.snapshot.Snapshots;

/**
 * How a replica wants its snapshot. Only those that agree can share one.
 *
 * @param endMarked whether it finds the end by a mark, and so need not be told the length first
 */
record SnapshotForm(Snapshots.Scope scope, boolean endMarked) {}
