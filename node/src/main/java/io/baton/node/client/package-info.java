/** Connections: admitting them, reading their requests and sending their replies. */
@NullMarked
package io.baton.node.client;

import org.jspecify.annotations.NullMarked;
