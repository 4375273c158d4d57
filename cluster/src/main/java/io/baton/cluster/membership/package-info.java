/**
 * Who the members are, which of them have failed, and who serves each slot. Heartbeats and gossip
 * keep that up to date, and only this package changes it.
 */
@NullMarked
package io.baton.cluster.membership;

import org.jspecify.annotations.NullMarked;
