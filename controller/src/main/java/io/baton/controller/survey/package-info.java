/** Asks the nodes how things stand. The controller keeps no copy of who serves a slot. */
@NullMarked
package io.baton.controller.survey;

import org.jspecify.annotations.NullMarked;
