package io.baton.node.command.stream;

import io.baton.node.command.Options;
import org.jspecify.annotations.Nullable;

/** What becomes of an entry that a group still needs when it is to be deleted. */
enum References {
  /** It is deleted, and stays pending wherever it was. */
  KEEPREF,
  /** It is deleted, and is no longer pending anywhere. */
  DELREF,
  /** It stays until every group has read and acknowledged it. */
  ACKED;

  private static final References[] ALL = values();

  /** Passes the next option if it is one of these. */
  static @Nullable References take(Options options) {
    for (References references : ALL) {
      if (options.take(references.name())) {
        return references;
      }
    }
    return null;
  }
}
