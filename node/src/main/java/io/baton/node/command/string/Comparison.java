package io.baton.node.command.string;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.command.Options;
import io.baton.store.Entry;
import io.baton.store.bytes.Bytes;
import org.jspecify.annotations.Nullable;

/** A test of a key's string against an argument, named as SET's and DELEX's option for it. */
enum Comparison {
  IFEQ,
  IFNE,
  IFDEQ,
  IFDNE;

  private static final Comparison[] ALL = values();

  /** Passes the next option if it is a comparison, and leaves its argument. */
  static @Nullable Comparison take(Options options) {
    for (Comparison comparison : ALL) {
      if (options.take(comparison.name())) {
        return comparison;
      }
    }
    return null;
  }

  /** An absent key equals nothing. */
  boolean holds(@Nullable Entry entry, Call call, int position) {
    return switch (this) {
      case IFEQ -> Strings.holds(entry, call.arg(position));
      case IFNE -> !Strings.holds(entry, call.arg(position));
      case IFDEQ -> hasDigest(entry, call, position);
      case IFDNE -> !hasDigest(entry, call, position);
    };
  }

  private static boolean hasDigest(@Nullable Entry entry, Call call, int position) {
    if (entry == null) {
      return false;
    }
    Bytes value = Strings.of(entry);
    if (call.arg(position).length() != 2 * Long.BYTES) {
      throw new CommandException("ERR must be exactly 16 hexadecimal characters");
    }
    return Strings.digest(value).equalsIgnoreCase(call.text(position));
  }
}
