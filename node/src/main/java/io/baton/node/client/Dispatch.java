package io.baton.node.client;

import io.baton.node.call.Batch;
import io.baton.node.call.Call;
import io.baton.node.call.Wait;
import io.baton.node.data.Holds.Hold;
import io.baton.protocol.resp.Request;
import org.jspecify.annotations.Nullable;

/** What runs the requests that connections read. */
public interface Dispatch {
  /** Clients take turns on one thread, so they share a batch and it stays in the cache. */
  Batch batch();

  /** Says that a batch is about to run. */
  void beginBatch();

  /** Answers the call, or does nothing at all and returns the hold that it must wait for. */
  @Nullable Hold dispatch(Call call);

  /** Whether a request that begins so may bring this many more bytes. It may evict for them. */
  boolean admits(Request head, int bytes);

  /** Makes the running command wait for a key, and then run this request. */
  void block(Call call, Wait wait, byte[] request);
}
