package io.baton.node.tracking;

import io.baton.node.access.User;
import io.baton.node.call.Caller;
import io.baton.node.pubsub.Subscriber;
import org.jspecify.annotations.Nullable;

/** A client that caches keys, or that gets the invalidations of one that does. */
public interface TrackingClient extends Caller, Subscriber {
  long id();

  User user();

  void setTracker(@Nullable Tracker tracker);
}
