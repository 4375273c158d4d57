/** Tells clients where each standalone group's primary is, in Sentinel's protocol. */
@NullMarked
package io.baton.controller.sentinel;

import org.jspecify.annotations.NullMarked;
