package io.baton.node.client;

/** What a client has said about itself. A text is empty until it is given. */
public final class ClientLabels {
  public String name = "";
  public String libraryName = "";
  public String libraryVersion = "";

  /** What a replica announces with REPLCONF before it asks for the stream. */
  public String replicaHost = "";

  public int replicaPort;
  public String replicaNodeId = "";
  public boolean takesEndMarkedSnapshot;
  public boolean wantsSnapshotOnly;

  ClientLabels() {}
}
