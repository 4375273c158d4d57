/** The bus's connections: their output queues, authentication and admission. */
@NullMarked
package io.baton.cluster.link;

import org.jspecify.annotations.NullMarked;
