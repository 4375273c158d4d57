/** Running totals, for INFO and the metrics. */
@NullMarked
package io.baton.node.stats;

import org.jspecify.annotations.NullMarked;
