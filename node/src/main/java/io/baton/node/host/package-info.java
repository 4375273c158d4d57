/**
 * What a node is given by whatever runs it, and the shield that keeps those events from a busy
 * script.
 */
@NullMarked
package io.baton.node.host;

import org.jspecify.annotations.NullMarked;
