/** The cluster bus and what it teaches a node: who the members are, and who serves each slot. */
@NullMarked
package io.baton.cluster;

import org.jspecify.annotations.NullMarked;
