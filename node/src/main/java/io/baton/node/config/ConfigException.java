package io.baton.node.config;

/** A setting was refused. The message is one line, written for whoever gave the setting. */
public final class ConfigException extends RuntimeException {
  public ConfigException(String message) {
    super(message);
  }
}
