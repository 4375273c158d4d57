/** A node's files as a whole: what is durable, and the small files of its cluster or group. */
@NullMarked
package io.baton.node.persistence;

import org.jspecify.annotations.NullMarked;
