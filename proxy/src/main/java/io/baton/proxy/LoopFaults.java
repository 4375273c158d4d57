package io.baton.proxy;

import io.baton.net.EventLoop;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.slf4j.Logger;

/**
 * Handles uncaught exceptions on a loop. One from a link closes that link, and one from a task
 * stops the process.
 */
public final class LoopFaults implements EventLoop.Owner {
  private final Logger log;
  private final CompletableFuture<String> failure = new CompletableFuture<>();

  public LoopFaults(Logger log) {
    this.log = log;
  }

  /** Waits until a task fails, and throws its cause. */
  public void await() throws IOException, InterruptedException {
    try {
      throw new IOException(failure.get());
    } catch (ExecutionException e) {
      throw new IOException(e);
    }
  }

  @Override
  public void linkFailed(Endpoint remote, Throwable cause) {
    log.warn("Closing the connection with {} after an internal error", remote, cause);
  }

  @Override
  public void tlsFailed(Endpoint remote, String reason) {
    log.warn("No link with {}: {}", remote, reason);
  }

  @Override
  public void taskFailed(Throwable cause) {
    log.error("Stopping after an internal error", cause);
    failure.complete("internal error: " + cause);
  }
}
