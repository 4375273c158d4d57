/** Commands on places, which are members of a sorted set with their coordinates in their scores. */
@NullMarked
package io.baton.node.command.geo;

import org.jspecify.annotations.NullMarked;
