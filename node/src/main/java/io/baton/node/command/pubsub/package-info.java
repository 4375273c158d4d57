/** Subscribing and publishing. */
@NullMarked
package io.baton.node.command.pubsub;

import org.jspecify.annotations.NullMarked;
