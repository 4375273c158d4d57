/** RESP2 and RESP3: reading requests and replies, and writing both. */
@NullMarked
package io.baton.protocol.resp;

import org.jspecify.annotations.NullMarked;
