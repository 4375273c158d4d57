package io.baton.node.config;

/** How much a node logs, from most to least. */
public enum LogLevel {
  DEBUG,
  VERBOSE,
  NOTICE,
  WARNING,
  NOTHING
}
