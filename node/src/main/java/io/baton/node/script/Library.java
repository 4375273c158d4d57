package io.baton.node.script;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The functions that one piece of code has registered.
 *
 * @param serial the key of all that the library keeps, in its machine's registry
 */
public record Library(String name, String code, List<Registration> functions, int serial) {
  /** A function. */
  public record Registration(Program program, @Nullable String description) {
    String key() {
      return key(program.name());
    }

    /** Functions are found in any letter case. */
    static String key(String name) {
      return name.toLowerCase(Locale.ROOT);
    }
  }
}
