/** Real nodes and clusters inside a JUnit test. Begin with {@link io.baton.testkit.Baton}. */
@NullMarked
package io.baton.testkit;

import org.jspecify.annotations.NullMarked;
