/** What operators can see of the commands that a node runs. */
@NullMarked
package io.baton.node.diagnostics;

import org.jspecify.annotations.NullMarked;
