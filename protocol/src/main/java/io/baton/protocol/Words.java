package io.baton.protocol;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;

/**
 * Splits a line into words, as inline commands and configuration files do.
 *
 * <p>Blanks separate words, except inside quotes, and a quoted part joins whatever touches it.
 * Double quotes know the escapes {@code \n \r \t \b \a \xHH}, and a backslash before any other
 * character stands for that character. Single quotes know only {@code \'}.
 */
public final class Words {
  private static final byte BELL = 7;
  private static final byte VERTICAL_TAB = 11;

  private final byte[] bytes;
  private final int end;
  private final ByteArrayOutputStream word = new ByteArrayOutputStream();
  private int at;

  private Words(byte[] bytes, int from, int to) {
    this.bytes = bytes;
    this.at = from;
    this.end = to;
  }

  /**
   * The words in {@code bytes[from, to)}.
   *
   * @throws IllegalArgumentException if a quote is not closed
   */
  public static List<byte[]> split(byte[] bytes, int from, int to) {
    var line = new Words(bytes, from, to);
    var words = new ArrayList<byte[]>();
    while (line.skipToWord()) {
      words.add(line.readWord());
    }
    return words;
  }

  private boolean skipToWord() {
    while (at < end && (endsWord(bytes[at]) || bytes[at] == '\f' || bytes[at] == VERTICAL_TAB)) {
      at++;
    }
    return at < end;
  }

  private static boolean endsWord(byte b) {
    return b == ' ' || b == '\t' || b == '\r' || b == '\n';
  }

  private byte[] readWord() {
    word.reset();
    while (at < end && !endsWord(bytes[at])) {
      byte b = bytes[at++];
      switch (b) {
        case '"' -> readDoubleQuoted();
        case '\'' -> readSingleQuoted();
        default -> word.write(b);
      }
    }
    return word.toByteArray();
  }

  private void readDoubleQuoted() {
    for (byte b = nextQuoted(); b != '"'; b = nextQuoted()) {
      word.write(b == '\\' ? readEscape() : b);
    }
  }

  private int readEscape() {
    byte b = nextQuoted();
    return switch (b) {
      case 'n' -> '\n';
      case 'r' -> '\r';
      case 't' -> '\t';
      case 'b' -> '\b';
      case 'a' -> BELL;
      case 'x' -> isHexDigit(at) && isHexDigit(at + 1) ? readHexByte() : b;
      default -> b;
    };
  }

  private boolean isHexDigit(int index) {
    return index < end && HexFormat.isHexDigit(bytes[index] & 0xff);
  }

  private int readHexByte() {
    int high = HexFormat.fromHexDigit(bytes[at++]);
    return high << 4 | HexFormat.fromHexDigit(bytes[at++]);
  }

  private void readSingleQuoted() {
    for (byte b = nextQuoted(); b != '\''; b = nextQuoted()) {
      word.write(b == '\\' && at < end && bytes[at] == '\'' ? bytes[at++] : b);
    }
  }

  private byte nextQuoted() {
    if (at == end) {
      throw new IllegalArgumentException("unbalanced quotes");
    }
    return bytes[at++];
  }

  /**
   * A word in double quotes, with escapes for all but printable ASCII, as {@link #split} reads it.
   */
  public static String quote(byte[] word) {
    StringBuilder text = new StringBuilder("\"");
    for (byte value : word) {
      int named = "\\\"\n\r\t\007\b".indexOf(value);
      if (named >= 0) {
        text.append('\\').append("\\\"nrtab".charAt(named));
      } else if (value >= ' ' && value <= '~') {
        text.append((char) value);
      } else {
        text.append("\\x").append(HexFormat.of().toHexDigits(value));
      }
    }
    return text.append('"').toString();
  }

  /** The same, but a longer word is cut, and ends in dots. */
  public static String quote(byte[] word, int maxBytes) {
    return word.length > maxBytes ? quote(Arrays.copyOf(word, maxBytes)) + "..." : quote(word);
  }
}
