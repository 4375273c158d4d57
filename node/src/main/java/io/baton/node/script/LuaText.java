package io.baton.node.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.node.call.Call;
import io.baton.protocol.resp.Request;
import io.baton.store.bytes.Bytes;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Lua's strings, and so sources and names, are Java strings with one character for each byte. */
public final class LuaText {
  private LuaText() {}

  public static String of(Call call, int position) {
    Request request = call.request();
    return new String(
        request.array(), request.offset(position), request.length(position), ISO_8859_1);
  }

  public static String of(byte[] bytes) {
    return new String(bytes, ISO_8859_1);
  }

  public static byte[] bytes(String text) {
    return text.getBytes(ISO_8859_1);
  }

  /** The same bytes, without a copy. */
  public static Bytes view(String text) {
    return new Bytes() {
      @Override
      public int length() {
        return text.length();
      }

      @Override
      @SuppressWarnings("deprecation") // Each character's low byte is just what is wanted.
      public void copyTo(int from, byte[] target, int offset, int count) {
        text.getBytes(from, from + count, target, offset);
      }
    };
  }

  /** As ordinary text, for an error or the log. */
  public static String decode(@Nullable String text) {
    return new String(bytes(String.valueOf(text)), UTF_8);
  }

  static String sha1(String text) {
    try {
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-1").digest(bytes(text)));
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every JVM has SHA-1", e);
    }
  }
}
