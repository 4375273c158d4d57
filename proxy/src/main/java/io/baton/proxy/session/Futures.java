package io.baton.proxy.session;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Gathers the results of futures. */
final class Futures {
  private Futures() {}

  static <T> CompletableFuture<List<T>> all(List<CompletableFuture<T>> parts) {
    return CompletableFuture.allOf(parts.toArray(CompletableFuture<?>[]::new))
        .thenApply(_ -> parts.stream().map(CompletableFuture::resultNow).toList());
  }
}
