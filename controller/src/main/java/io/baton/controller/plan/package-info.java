/** Turns a request and a survey into a plan, or refuses it. Nothing here changes a node. */
@NullMarked
package io.baton.controller.plan;

import org.jspecify.annotations.NullMarked;
