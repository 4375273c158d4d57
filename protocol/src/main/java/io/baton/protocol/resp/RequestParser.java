package io.baton.protocol.resp;

import io.baton.protocol.Numbers;
import io.baton.protocol.Words;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds the requests in one connection's bytes, as arrays of bulk strings or as inline lines.
 *
 * <p>It copies nothing and reserves nothing for a declared length. When a request is incomplete it
 * remembers how far it has checked, so a long request that trickles in still costs linear time.
 */
public final class RequestParser {
  public static final int INCOMPLETE = -1;

  /** The longest inline request or length line. */
  public static final int MAX_LINE_BYTES = 64 * 1024;

  /** More could not fit in the largest request, of 1 GB. */
  private static final int MAX_ARGUMENTS = 200_000_000;

  private static final int MAX_UNAUTHENTICATED_ARGUMENTS = 10;
  private static final int MAX_UNAUTHENTICATED_BULK_BYTES = 16 * 1024;
  private static final int MAX_PLAIN_DIGITS = 9;

  /** A shorter argument is always in the buffer. */
  private static final int MIN_ELIDED_BYTES = 1024;

  private IntPredicate elided = _ -> false;
  private long maxBulkBytes;
  private int maxArguments = Integer.MAX_VALUE;
  private String limitsOf = "invalid";

  /** How much of the incomplete request has been checked, and the arguments that lie beyond. */
  private int checkedBytes;

  private int argumentsLeft;

  /** How much of the incomplete line has been searched for its end. */
  private int searchedBytes;

  /** The value on the line that {@link #readLength} last read. */
  private long length;

  public RequestParser(long maxBulkBytes) {
    this.maxBulkBytes = maxBulkBytes;
  }

  /** With a client's limit on arguments, which a primary's stream or a file does not have. */
  public static RequestParser forClient(long maxBulkBytes) {
    var parser = new RequestParser(maxBulkBytes);
    parser.limitBulkTo(maxBulkBytes);
    return parser;
  }

  /** Sets the limits of a client that has logged in, or need not. */
  public void limitBulkTo(long bytes) {
    maxBulkBytes = bytes;
    maxArguments = MAX_ARGUMENTS;
    limitsOf = "invalid";
  }

  /** Leaves room for little more than logging in. */
  public void limitForUnauthenticated() {
    maxBulkBytes = MAX_UNAUTHENTICATED_BULK_BYTES;
    maxArguments = MAX_UNAUTHENTICATED_ARGUMENTS;
    limitsOf = "unauthenticated";
  }

  /**
   * Says which long arguments are kept elsewhere, by the offset at which their content would begin.
   * The buffer has only their length and their CRLF, and the request has them as empty.
   */
  public void elide(IntPredicate offsets) {
    elided = offsets;
  }

  /** The argument in whose content the last, incomplete parse of a request at an offset ended. */
  public @Nullable Unfinished unfinished(byte[] bytes, int from, int to) throws ProtocolException {
    if (checkedBytes == 0 || from + checkedBytes == to) {
      return null;
    }
    int content = readBulkHeader(bytes, from + checkedBytes, to);
    return content == INCOMPLETE || to - content >= length
        ? null
        : new Unfinished(content, (int) length, argumentsLeft - 1);
  }

  /** An argument that has begun to arrive. */
  public record Unfinished(int offset, int length, int laterArguments) {}

  /** Forgets the incomplete request, so that parsing may start again from an earlier one. */
  public void reset() {
    checkedBytes = 0;
    searchedBytes = 0;
  }

  /**
   * Reads the request at {@code from} and returns the offset after it, or {@link #INCOMPLETE}. The
   * call after that must present the same request again, with more bytes. Without a request to
   * fill, it only finds the end.
   */
  public int parse(byte[] bytes, int from, int to, @Nullable Request request)
      throws ProtocolException {
    if (from == to) {
      return INCOMPLETE;
    }
    if (bytes[from] != '*') {
      return parseInline(bytes, from, to, request);
    }
    if (checkedBytes > 0
        && readArguments(bytes, from, from + checkedBytes, to, argumentsLeft, null) == INCOMPLETE) {
      return INCOMPLETE;
    }
    int first = readLength(bytes, from + 1, to, "mbulk", "invalid multibulk length");
    if (first == INCOMPLETE) {
      return INCOMPLETE;
    }
    if (length > maxArguments) {
      throw new ProtocolException(limitsOf + " multibulk length");
    }
    if (request == null) {
      return readArguments(bytes, from, first, to, (int) Math.max(length, 0), null);
    }
    request.begin(bytes, from);
    int end = readArguments(bytes, from, first, to, (int) Math.max(length, 0), request);
    request.finish(end);
    return end;
  }

  private int readArguments(
      byte[] bytes, int start, int from, int to, int count, @Nullable Request request)
      throws ProtocolException {
    int at = from;
    for (int left = count; left > 0; left--) {
      int content = at == to ? INCOMPLETE : readBulkHeader(bytes, at, to);
      if (content == INCOMPLETE || length + 2 > to - content) {
        checkedBytes = at - start;
        argumentsLeft = left;
        return INCOMPLETE;
      }
      at = content + (int) length + 2;
      requireCrlf(bytes, at - 2);
      if (request != null) {
        request.add(content, (int) length);
      }
    }
    checkedBytes = 0;
    return at;
  }

  private int readBulkHeader(byte[] bytes, int at, int to) throws ProtocolException {
    if (bytes[at] != '$') {
      throw new ProtocolException("expected '$', got '" + (char) (bytes[at] & 0xff) + "'");
    }
    int content = readLength(bytes, at + 1, to, "bulk", "invalid bulk length");
    if (content != INCOMPLETE && (length < 0 || length > maxBulkBytes)) {
      throw new ProtocolException((length < 0 ? "invalid" : limitsOf) + " bulk length");
    }
    if (length >= MIN_ELIDED_BYTES && content != INCOMPLETE && elided.test(content)) {
      length = 0;
    }
    return content;
  }

  private int readLength(byte[] bytes, int from, int to, String kind, String invalid)
      throws ProtocolException {
    int limit = Math.min(to - 2, from + MAX_PLAIN_DIGITS);
    int at = from;
    int value = 0;
    for (; at < limit && bytes[at] >= '0' && bytes[at] <= '9'; at++) {
      value = value * 10 + (bytes[at] - '0');
    }
    if (at > from && bytes[from] != '0' && bytes[at] == '\r' && bytes[at + 1] == '\n') {
      searchedBytes = 0;
      length = value;
      return at + 2;
    }
    return readUnusualLength(bytes, from, to, kind, invalid);
  }

  private int readUnusualLength(byte[] bytes, int from, int to, String kind, String invalid)
      throws ProtocolException {
    int end = findLineEnd('\r', bytes, from, Math.max(from, to - 1));
    if (end == INCOMPLETE) {
      if (searchedBytes > MAX_LINE_BYTES) {
        throw new ProtocolException("too big " + kind + " count string");
      }
      return INCOMPLETE;
    }
    requireCrlf(bytes, end);
    try {
      length = Numbers.parseLong(bytes, from, end - from);
    } catch (NumberFormatException e) {
      throw new ProtocolException(invalid);
    }
    return end + 2;
  }

  private int parseInline(byte[] bytes, int from, int to, @Nullable Request request)
      throws ProtocolException {
    int newline = findLineEnd('\n', bytes, from, to);
    if (newline == INCOMPLETE) {
      if (searchedBytes > MAX_LINE_BYTES) {
        throw new ProtocolException("too big inline request");
      }
      return INCOMPLETE;
    }
    try {
      if (request != null) {
        request.set(Words.split(bytes, from, newline));
      }
    } catch (IllegalArgumentException e) {
      throw new ProtocolException("unbalanced quotes in request");
    }
    return newline + 1;
  }

  private int findLineEnd(char end, byte[] bytes, int from, int to) {
    int limit = from + Math.min(to - from, MAX_LINE_BYTES + 1);
    for (int at = from + searchedBytes; at < limit; at++) {
      if (bytes[at] == end) {
        searchedBytes = 0;
        return at;
      }
    }
    searchedBytes = limit - from;
    return INCOMPLETE;
  }

  private static void requireCrlf(byte[] bytes, int at) throws ProtocolException {
    if (bytes[at] != '\r' || bytes[at + 1] != '\n') {
      throw new ProtocolException("invalid CRLF in request");
    }
  }
}
