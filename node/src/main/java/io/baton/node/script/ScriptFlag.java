package io.baton.node.script;

import java.util.Arrays;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What a script or function may declare about itself. */
public enum ScriptFlag {
  NO_WRITES,
  ALLOW_OOM,
  ALLOW_STALE,
  NO_CLUSTER,
  ALLOW_CROSS_SLOT_KEYS;

  /** As a script spells it. */
  public String word() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  static @Nullable ScriptFlag of(String word) {
    return Arrays.stream(values()).filter(flag -> flag.word().equals(word)).findAny().orElse(null);
  }
}
