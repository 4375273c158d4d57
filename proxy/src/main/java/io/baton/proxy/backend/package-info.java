/** The nodes as one thread of the proxy knows them: who serves what, and the links to them. */
@NullMarked
package io.baton.proxy.backend;

import org.jspecify.annotations.NullMarked;
