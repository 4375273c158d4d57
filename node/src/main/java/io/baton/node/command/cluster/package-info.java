/** The CLUSTER commands that form a cluster and describe it. */
@NullMarked
package io.baton.node.command.cluster;

import org.jspecify.annotations.NullMarked;
