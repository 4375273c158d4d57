/** A former primary passes its clients' commands on to its successor. */
@NullMarked
package io.baton.node.forward;

import org.jspecify.annotations.NullMarked;
