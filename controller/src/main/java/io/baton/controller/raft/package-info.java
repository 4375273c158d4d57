/** The controller's log, replicated by Apache Ratis. No other package knows of Ratis. */
@NullMarked
package io.baton.controller.raft;

import org.jspecify.annotations.NullMarked;
