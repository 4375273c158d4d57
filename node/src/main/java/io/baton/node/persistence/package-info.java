/** Snapshots of the data, and the files that they and the cluster's state are kept in. */
@NullMarked
package io.baton.node.persistence;

import org.jspecify.annotations.NullMarked;
