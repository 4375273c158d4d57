/** Grows a cluster under checked load and reports what the clients saw. */
@NullMarked
package io.baton.cli.demo;

import org.jspecify.annotations.NullMarked;
