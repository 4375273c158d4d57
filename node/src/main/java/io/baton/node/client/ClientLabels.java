package io.baton.node.client;

import io.baton.node.config.Directives;
import io.baton.runtime.Endpoint;

/** What a client has said about itself. A text is empty until it is given. */
public final class ClientLabels {
  public String name = "";
  public String libraryName = "";
  public String libraryVersion = "";

  /** What it has asked for with CLIENT CAPA, NO-TOUCH and NO-EVICT. */
  public boolean followsRedirects;

  public boolean leavesKeysUntouched;
  public boolean exemptFromEviction;

  /** What a replica announces with REPLCONF before it asks for the stream. */
  public String replicaHost = "";

  public int replicaPort;
  public String replicaNodeId = "";

  /** Valkey and Baton give a version, and Redis leaves this 0. */
  public int replicaMajorVersion;

  /** Only a standalone Baton replica gives these. The epoch is for taking over from it. */
  public String replicaRunId = "";

  public int replicaPriority = Directives.REPLICA_PRIORITY.defaultValue();
  public long offeredEpoch;

  /** It is this replica's own primary, which has restarted and wants its data back. */
  public boolean recovers;

  public boolean takesEndMarkedSnapshot;
  public boolean wantsSnapshotOnly;

  ClientLabels() {}

  /** A client's address as operators see it. */
  public static String address(Endpoint endpoint) {
    return endpoint.host().contains(":")
        ? "[" + endpoint.host() + "]:" + endpoint.port()
        : endpoint.toString();
  }
}
