package io.baton.cluster.link;

import io.baton.cluster.model.NodeId;

/** What links need to know of the cluster's members to decide whom to admit. */
public interface Peers {
  int MAX_MEMBERS = 4096;

  NodeId myId();

  /** True for this node too. */
  boolean isMember(NodeId id);

  /** Whether this is a member that has proved a password, and so must do that on every link. */
  boolean isAuthenticated(NodeId id);

  /** Does nothing if it is not a member. */
  void setAuthenticated(NodeId id, boolean authenticated);

  /** Makes every member one that has never authenticated. */
  void clearAuthenticated();

  /** Goes up whenever a member becomes authenticated. */
  int authenticatedEver();
}
