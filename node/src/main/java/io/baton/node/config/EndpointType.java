package io.baton.node.config;

/** What redirects and CLUSTER SLOTS give clients as a node's host. */
public enum EndpointType {
  IP,
  HOSTNAME,
  /** Nothing, so that the client uses the host that it already reached. */
  UNKNOWN_ENDPOINT
}
