package io.baton.controller.model;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;

/** Asks for a plan to be carried out. What is left out is as in {@link Pace#DEFAULT}. */
public record Start(String plan, @Nullable Integer parallel, long bytesPerSecond) {
  public Pace pace() {
    return new Pace(requireNonNullElse(parallel, Pace.DEFAULT.parallel()), bytesPerSecond);
  }
}
