package io.baton.node.client;

/** What a client has said about itself. A text is empty until it is given. */
public final class ClientLabels {
  public String name = "";
  public String libraryName = "";
  public String libraryVersion = "";

  /** What it has asked for with CLIENT CAPA, NO-TOUCH and NO-EVICT. */
  public boolean followsRedirects;

  public boolean leavesKeysUntouched;
  public boolean exemptFromEviction;

  ClientLabels() {}
}
