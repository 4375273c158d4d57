/** Snapshots: taking and loading them, and the data file. */
@NullMarked
package io.baton.node.snapshot;

import org.jspecify.annotations.NullMarked;
