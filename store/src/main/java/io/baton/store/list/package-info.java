/** Lists. */
@NullMarked
package io.baton.store.list;

import org.jspecify.annotations.NullMarked;
