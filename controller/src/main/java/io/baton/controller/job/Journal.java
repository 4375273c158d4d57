package io.baton.controller.job;

import io.baton.controller.model.Entry;
import io.baton.controller.model.State;
import java.util.concurrent.CompletableFuture;

/** The controller's log, as its leader uses it. */
public interface Journal {
  /** The state after every entry that is known to be durable. */
  State state();

  /**
   * The future completes on the caller's thread, once {@link #state} has the entry. If this
   * controller stops leading, it never does, and the entry may or may not have been kept.
   */
  CompletableFuture<State> append(Entry entry);
}
