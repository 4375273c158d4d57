package io.baton.node.config;

/** When the append-only file is made durable. */
public enum FsyncPolicy {
  EVERYSEC,
  /** Before any reply that tells of a write. */
  ALWAYS,
  /** When the operating system sees fit. */
  NO
}
