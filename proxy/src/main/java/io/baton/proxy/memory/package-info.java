/** Keeps the buffers of a proxy or gateway within the memory of its process. */
@NullMarked
package io.baton.proxy.memory;

import org.jspecify.annotations.NullMarked;
