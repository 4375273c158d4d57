package io.baton.proxy.backend;

import io.baton.net.Tls;
import io.baton.runtime.Endpoint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How the proxy treats the nodes.
 *
 * @param credentials AUTH's arguments, for the proxy's own questions about the topology
 * @param timeoutMillis how long a command may go without a node that answers it
 */
public record BackendOptions(
    List<Endpoint> seeds,
    List<String> credentials,
    ReadFrom readFrom,
    long timeoutMillis,
    @Nullable Tls tls) {
  /** Without TLS. */
  public BackendOptions(
      List<Endpoint> seeds, List<String> credentials, ReadFrom readFrom, long timeoutMillis) {
    this(seeds, credentials, readFrom, timeoutMillis, null);
  }

  /** Where reads go. */
  public enum ReadFrom {
    PRIMARY,
    REPLICA,
    /** Whichever node of the shard answers soonest. */
    NEAREST
  }
}
