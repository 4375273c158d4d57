/** Forms clusters and moves slots without a controller, for tests and local tools. */
@NullMarked
package io.baton.remote.admin;

import org.jspecify.annotations.NullMarked;
