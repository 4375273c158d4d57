/**
 * A node's settings: the directives that exist, how their values are written, and their current
 * values.
 */
@NullMarked
package io.baton.node.config;

import org.jspecify.annotations.NullMarked;
