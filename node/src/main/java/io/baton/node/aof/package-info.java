/** The append-only file: its parts and manifest, writing, rewriting and loading. */
@NullMarked
package io.baton.node.aof;

import org.jspecify.annotations.NullMarked;
