/** The packets of the cluster bus, in Valkey's format, and their parsers and writers. */
@NullMarked
package io.baton.cluster.wire;

import org.jspecify.annotations.NullMarked;
