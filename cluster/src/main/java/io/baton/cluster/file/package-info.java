/** The cluster file, in the syntax of Valkey's nodes.conf. */
@NullMarked
package io.baton.cluster.file;

import org.jspecify.annotations.NullMarked;
