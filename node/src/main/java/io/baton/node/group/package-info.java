/**
 * A standalone primary and its replicas as a group: switching the primary without a client error,
 * and finding the right role after a restart.
 */
@NullMarked
package io.baton.node.group;

import org.jspecify.annotations.NullMarked;
