/** What the controller stores and what its API carries. These records are its JSON formats. */
@NullMarked
package io.baton.controller.model;

import org.jspecify.annotations.NullMarked;
