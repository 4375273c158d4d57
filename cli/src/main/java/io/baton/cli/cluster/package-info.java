/** The commands of {@code baton cluster}, which talk to a controller. */
@NullMarked
package io.baton.cli.cluster;

import org.jspecify.annotations.NullMarked;
