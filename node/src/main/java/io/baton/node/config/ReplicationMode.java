package io.baton.node.config;

/** Whether a primary waits for its replicas before it replies. */
public enum ReplicationMode {
  ASYNC,
  SYNC
}
