package io.baton.remote.admin;

import io.baton.protocol.peer.InfoFields;
import io.baton.protocol.resp.Reply;
import io.baton.remote.topology.TopologyView;
import io.baton.runtime.Endpoint;
import java.io.IOException;

/** A node that takes commands one at a time, whether it is a process, embedded or simulated. */
public interface NodeHandle {
  /** Where clients and other nodes reach it. */
  Endpoint endpoint();

  /** Runs a command and waits for its reply. An error reply is thrown. */
  Reply require(String... words) throws IOException;

  /** The reply to INFO or CLUSTER INFO. */
  default InfoFields fields(String... words) throws IOException {
    return InfoFields.parse(require(words).asText());
  }

  /** The cluster as this node sees it. */
  default TopologyView topology() throws IOException {
    Reply reply = require("CLUSTER", "NODES");
    try {
      return TopologyView.parse(reply.asText(), endpoint());
    } catch (IllegalArgumentException | IllegalStateException e) {
      throw new IOException(
          "cannot read CLUSTER NODES of " + endpoint() + ": " + e.getMessage(), e);
    }
  }
}
