/** Carries published messages over the bus to the nodes that may have subscribers. */
@NullMarked
package io.baton.cluster.pubsub;

import org.jspecify.annotations.NullMarked;
