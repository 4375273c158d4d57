package io.baton.remote;

import io.baton.protocol.resp.Reply;
import io.baton.runtime.Endpoint;

/** Why a {@link Connection} ended without being closed by its owner. */
public sealed interface ConnectionFailure {
  Endpoint node();

  /** The cause in words, without the node's address. */
  String reason();

  /** The node answered the {@link Handshake} with an error, so no request was sent. */
  record Rejected(Endpoint node, Reply.Failure error) implements ConnectionFailure {
    @Override
    public String reason() {
      return error.message();
    }
  }

  /**
   * The link broke or could not be made, or the node was silent or broke the protocol.
   *
   * @param sent false only if the request has certainly not reached the node
   */
  record Lost(Endpoint node, String reason, boolean sent) implements ConnectionFailure {}
}
