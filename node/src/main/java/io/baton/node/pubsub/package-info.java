/** Channels, their subscribers, and the messages that reach them. */
@NullMarked
package io.baton.node.pubsub;

import org.jspecify.annotations.NullMarked;
