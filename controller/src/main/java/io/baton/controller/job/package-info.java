/** Carries plans out, one logged step at a time, while this controller leads. */
@NullMarked
package io.baton.controller.job;

import org.jspecify.annotations.NullMarked;
