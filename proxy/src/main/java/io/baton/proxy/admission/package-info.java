/** Who may connect to a proxy or gateway, and how many. */
@NullMarked
package io.baton.proxy.admission;

import org.jspecify.annotations.NullMarked;
