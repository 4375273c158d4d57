/** One run of a command, whether a client sends it or a stream replays it. */
@NullMarked
package io.baton.node.call;

import org.jspecify.annotations.NullMarked;
