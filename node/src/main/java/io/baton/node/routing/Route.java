package io.baton.node.routing;

import io.baton.node.data.Holds.Hold;
import io.baton.protocol.resp.ErrorCode;
import io.baton.runtime.Endpoint;

/** What is to become of a call. */
public sealed interface Route {
  /** It may run now. */
  enum Run implements Route {
    HERE
  }

  /** It must wait, and then be routed afresh. */
  record Wait(Hold hold) implements Route {}

  /** It is passed on to the primary that this node has handed over to. */
  record Forward(Endpoint primary) implements Route {}

  /** It gets an error instead of running. */
  sealed interface Rejection extends Route {
    ErrorCode code();

    String detail();

    default String error() {
      return code().message(detail());
    }
  }

  /** Another node serves it: MOVED, ASK or REDIRECT. */
  record Redirect(ErrorCode code, String detail) implements Rejection {}

  /** No node can be named that would serve it now. */
  record Refuse(ErrorCode code, String detail) implements Rejection {}
}
