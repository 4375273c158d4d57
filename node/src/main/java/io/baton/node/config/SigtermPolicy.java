package io.baton.node.config;

/** The values of shutdown-on-sigterm. */
public enum SigtermPolicy {
  /** A primary hands over in a cluster or an adopted group. */
  DEFAULT,
  /** The primary of a plain pair does too. */
  FAILOVER
}
