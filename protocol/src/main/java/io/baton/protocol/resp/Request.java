package io.baton.protocol.resp;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A reusable view of one request in the buffer it was read into. The buffer always holds the
 * request as an array of bulk strings, so passing it on is one copy.
 */
public final class Request {
  private static final byte[] NO_BYTES = {};
  private static final int INITIAL_SPANS = 16;
  private static final int RETAINED_SPANS = 1024;

  private byte[] array = NO_BYTES;
  private int start;
  private int end;

  /** Each argument's offset, then its length. */
  private int[] spans = new int[INITIAL_SPANS];

  private int count;

  /** Null unless the request names its command by a new name. */
  private @Nullable String declaredName;

  /** The number of arguments, the command's name included. It is zero for a blank request. */
  public int count() {
    return count;
  }

  public byte[] array() {
    return array;
  }

  @SuppressWarnings("ReferenceEquality")
  public boolean isIn(byte[] buffer) {
    return array == buffer;
  }

  public int offset(int argument) {
    return spans[2 * argument];
  }

  public int length(int argument) {
    return spans[2 * argument + 1];
  }

  /** Where the whole request begins in {@link #array}. */
  public int start() {
    return start;
  }

  /** Where the whole request ends in {@link #array}. */
  public int end() {
    return end;
  }

  public String text(int argument) {
    return (argument == 0 && declaredName != null)
        ? declaredName
        : new String(array, offset(argument), length(argument), UTF_8);
  }

  /** A copy of an argument. */
  public byte[] bytes(int argument) {
    return Arrays.copyOfRange(array, offset(argument), offset(argument) + length(argument));
  }

  /** Compares an argument with an ASCII word, ignoring case. */
  public boolean is(int argument, String word) {
    return (argument == 0 && declaredName != null)
        ? declaredName.equalsIgnoreCase(word)
        : spells(argument, word);
  }

  /** Has {@link #is} and {@link #text} take a renamed command for what it was declared as. */
  public void standFor(String name) {
    declaredName = name;
  }

  public boolean isRenamed() {
    return declaredName != null;
  }

  /** Like {@link #is}, for the bytes as they were sent. */
  public boolean spells(int argument, String word) {
    int offset = offset(argument);
    if (length(argument) != word.length()) {
      return false;
    }
    for (int i = 0; i < word.length(); i++) {
      if (lowerCase(array[offset + i] & 0xff) != lowerCase(word.charAt(i))) {
        return false;
      }
    }
    return true;
  }

  /** Makes this a view of a request with these arguments, in a new buffer. */
  public Request set(List<byte[]> arguments) {
    return set(RespWriter.encode(arguments));
  }

  /** Makes this a view of an array that holds one well-formed request. */
  public Request set(byte[] encoded) {
    try {
      new RequestParser(Integer.MAX_VALUE).parse(encoded, 0, encoded.length, this);
    } catch (ProtocolException e) {
      throw new IllegalArgumentException("the request is malformed", e);
    }
    return this;
  }

  /** Lets go of the buffer, which may be large. */
  public void clear() {
    begin(NO_BYTES, 0);
    if (spans.length > RETAINED_SPANS) {
      spans = new int[INITIAL_SPANS];
    }
  }

  void begin(byte[] array, int start) {
    this.array = array;
    this.start = start;
    this.end = start;
    count = 0;
    declaredName = null;
  }

  void add(int offset, int length) {
    if (2 * count == spans.length) {
      spans = Arrays.copyOf(spans, 2 * spans.length);
    }
    spans[2 * count] = offset;
    spans[2 * count + 1] = length;
    count++;
  }

  void finish(int end) {
    this.end = end;
  }

  private static int lowerCase(int character) {
    return character >= 'A' && character <= 'Z' ? character + ('a' - 'A') : character;
  }
}
