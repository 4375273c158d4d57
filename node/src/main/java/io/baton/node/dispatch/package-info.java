/** A client's request on its way from the socket, through its checks, to its handler. */
@NullMarked
package io.baton.node.dispatch;

import org.jspecify.annotations.NullMarked;
