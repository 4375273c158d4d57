/** A client's connection: the order of its commands, and what each needs of the nodes. */
@NullMarked
package io.baton.proxy.session;

import org.jspecify.annotations.NullMarked;
