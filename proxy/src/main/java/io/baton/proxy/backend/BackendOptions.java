package io.baton.proxy.backend;

import io.baton.protocol.runtime.Endpoint;
import java.util.List;

/**
 * How the proxy treats the nodes.
 *
 * @param credentials AUTH's arguments, for the proxy's own questions about the topology
 * @param timeoutMillis how long a command may go without a node that answers it
 */
public record BackendOptions(
    List<Endpoint> seeds, List<String> credentials, ReadFrom readFrom, long timeoutMillis) {
  /** Where reads go. */
  public enum ReadFrom {
    PRIMARY,
    REPLICA,
    /** Whichever node of the shard answers soonest. */
    NEAREST
  }
}
