/** The immutable values that every part of the cluster shares: IDs, addresses and slot claims. */
@NullMarked
package io.baton.cluster.model;

import org.jspecify.annotations.NullMarked;
