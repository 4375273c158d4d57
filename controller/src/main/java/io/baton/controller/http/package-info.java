/** The JSON API over HTTP, and a client for it. */
@NullMarked
package io.baton.controller.http;

import org.jspecify.annotations.NullMarked;
