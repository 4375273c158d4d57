package io.baton.controller.survey;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.baton.protocol.resp.Reply;
import io.baton.remote.ConnectionFailure;
import io.baton.remote.KnownError;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A failure that may pass, such as a node that does not answer. A step that meets one retries. */
public final class RetryableException extends RuntimeException {
  private final boolean nobodyListens;
  private final Reply.@Nullable Failure errorReply;

  public RetryableException(String message) {
    this(message, false, null);
  }

  private RetryableException(
      String message, boolean nobodyListens, Reply.@Nullable Failure errorReply) {
    super(message, null, false, false);
    this.nobodyListens = nobodyListens;
    this.errorReply = errorReply;
  }

  static RetryableException unanswered(ConnectionFailure failure) {
    return new RetryableException(
        failure.node() + " does not answer (" + failure.reason() + ")",
        failure.reason().equals(Link.REFUSED),
        null);
  }

  static RetryableException refused(Endpoint node, String command, Reply.Failure error) {
    return new RetryableException(
        node + " refused " + command + ": " + KnownError.explain(error), false, error);
  }

  /** Whether a node's host has refused the connection, so that the node is down and not cut off. */
  boolean nobodyListens() {
    return nobodyListens;
  }

  /** Whether a node answered with this error. */
  public boolean is(KnownError error) {
    return errorReply != null && error.matches(errorReply);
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

  /** Gives a future another result if it fails with this exception. Other failures pass. */
  public static <T> CompletableFuture<T> recover(
      CompletableFuture<T> future, Function<RetryableException, CompletableFuture<T>> instead) {
    return future.exceptionallyCompose(
        failure ->
            unwrap(failure) instanceof RetryableException retryable
                ? instead.apply(retryable)
                : failedFuture(failure));
  }

  /** Gives an empty result in place of this exception, for a node that may be skipped. */
  public static <T> CompletableFuture<Optional<T>> tolerate(CompletableFuture<T> future) {
    return recover(future.thenApply(Optional::of), _ -> completedFuture(Optional.empty()));
  }

  public String reason() {
    return String.valueOf(getMessage());
  }
}
