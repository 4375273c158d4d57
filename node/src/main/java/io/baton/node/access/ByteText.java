package io.baton.node.access;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

/** Converts to and from text that has one byte in each character. */
public final class ByteText {
  private ByteText() {}

  public static String of(byte[] bytes) {
    return new String(bytes, ISO_8859_1);
  }

  public static String of(String readable) {
    return of(readable.getBytes(UTF_8));
  }

  public static byte[] bytes(String text) {
    return text.getBytes(ISO_8859_1);
  }

  public static String readable(String text) {
    return new String(bytes(text), UTF_8);
  }
}
