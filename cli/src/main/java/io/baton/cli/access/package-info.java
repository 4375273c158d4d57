/** The options by which commands log in and use TLS. */
@NullMarked
package io.baton.cli.access;

import org.jspecify.annotations.NullMarked;
