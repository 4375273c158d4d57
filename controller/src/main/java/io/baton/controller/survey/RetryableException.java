package io.baton.controller.survey;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;

/** Something that stands in the way for now, such as a node that does not answer. */
public final class RetryableException extends RuntimeException {
  private final boolean nobodyListens;

  public RetryableException(String message) {
    this(message, false);
  }

  RetryableException(String message, boolean nobodyListens) {
    super(message, null, false, false);
    this.nobodyListens = nobodyListens;
  }

  /** Whether a node's host has refused the connection, so that the node is down and not cut off. */
  boolean nobodyListens() {
    return nobodyListens;
  }

  public static void unless(boolean condition, String message) {
    if (!condition) {
      throw new RetryableException(message);
    }
  }

  /** What a future failed with, without the wrapping. */
  public static Throwable unwrap(Throwable failure) {
    return failure instanceof CompletionException && failure.getCause() != null
        ? failure.getCause()
        : failure;
  }

  /** Gives a future another result if it meets an obstacle. Other failures pass. */
  public static <T> CompletableFuture<T> recover(
      CompletableFuture<T> future, Function<RetryableException, CompletableFuture<T>> instead) {
    return future.exceptionallyCompose(
        failure ->
            unwrap(failure) instanceof RetryableException obstacle
                ? instead.apply(obstacle)
                : failedFuture(failure));
  }

  /** For what a node need not take part in if it does not answer. */
  public static <T> CompletableFuture<Optional<T>> tolerate(CompletableFuture<T> future) {
    return recover(future.thenApply(Optional::of), _ -> completedFuture(Optional.empty()));
  }

  public String reason() {
    return String.valueOf(getMessage());
  }
}
