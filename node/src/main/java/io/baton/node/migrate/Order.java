package io.baton.node.migrate;

import io.baton.node.data.KeyName;
import java.util.List;

/**
 * What one MIGRATE asks for.
 *
 * @param keys distinct, at least one, and all of one database and slot
 * @param timeoutMillis for how long the target may make no progress
 */
public record Order(
    Destination destination,
    List<KeyName> keys,
    long timeoutMillis,
    boolean copy,
    boolean replace) {
  int slot() {
    return keys.getFirst().slot();
  }

  int database() {
    return keys.getFirst().database();
  }
}
