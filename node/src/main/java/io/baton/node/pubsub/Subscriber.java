package io.baton.node.pubsub;

import io.baton.protocol.peer.Capability;
import io.baton.protocol.resp.RespWriter;
import java.util.function.Consumer;

/** A client, as those who send it messages see it. */
public interface Subscriber {
  Subscriptions subscriptions();

  /** Whether it has declared this. */
  boolean has(Capability capability);

  /** Sends a message that it did not ask for, though never in the middle of a reply. */
  void push(Consumer<RespWriter> message);

  /** Says that its subscriptions, watches and the like take so many more bytes, or fewer. */
  void countRemembered(long change);
}
