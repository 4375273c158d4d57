/** A stable address for a standalone group, which drains connections to a former primary. */
@NullMarked
package io.baton.proxy.gateway;

import org.jspecify.annotations.NullMarked;
