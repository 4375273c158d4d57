package io.baton.cluster.link;

import io.baton.cluster.model.NodeId;

/** An open link with a member, for CLUSTER LINKS. */
public record LinkReport(NodeId peer, boolean dialled, long createdWallMillis, long unsentBytes) {}
