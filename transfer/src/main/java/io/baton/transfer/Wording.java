package io.baton.transfer;

import io.baton.protocol.Words;
import java.util.Locale;

/** Shows keys and numbers to an operator. */
final class Wording {
  private static final int MAX_BYTES = 80;

  private Wording() {}

  /** Any bytes as one printable word. */
  static String quote(byte[] name) {
    return Words.quote(name, MAX_BYTES);
  }

  static String count(long number, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
  }
}
