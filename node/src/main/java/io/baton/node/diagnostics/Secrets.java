package io.baton.node.diagnostics;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.node.call.Call;
import io.baton.node.config.SecurityDirectives;
import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.Slice;

/** Keeps passwords out of the command logs and MONITOR. */
final class Secrets {
  private Secrets() {}

  /** An argument as it may be shown. */
  static Bytes shown(Call call, int position) {
    return position > 0 && isSecret(call, position)
        ? Slice.of("(redacted)".getBytes(US_ASCII))
        : call.value(position);
  }

  private static boolean isSecret(Call call, int position) {
    if (call.is(0, "HELLO")) {
      return follows(call, position, "AUTH", 2);
    }
    if (call.is(0, "MIGRATE")) {
      return follows(call, position, "AUTH", 1) || follows(call, position, "AUTH2", 2);
    }
    if (call.is(0, "CONFIG") && call.is(1, "SET")) {
      return position > 2 && SecurityDirectives.secretNamed(call.text(position - 1)).isPresent();
    }
    if (call.is(0, "ACL")) {
      return position > 1 && (call.is(1, "SETUSER") || call.is(1, "DRYRUN"));
    }
    return call.is(0, "AUTH");
  }

  private static boolean follows(Call call, int position, String option, int values) {
    return call.is(position - 1, option) || call.is(Math.max(0, position - values), option);
  }
}
