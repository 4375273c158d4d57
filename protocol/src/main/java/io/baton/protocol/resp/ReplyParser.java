package io.baton.protocol.resp;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.protocol.Numbers;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns the bytes that a server sends, cut anywhere, into replies. */
public final class ReplyParser {
  private static final int MAX_DEPTH = 128;
  private static final int MAX_BULK_BYTES = 1 << 30;
  private static final int VERBATIM_PREFIX = "txt:".length();

  private final InputBuffer input = new InputBuffer(256 * 1024);

  /** The aggregates that have begun and still lack elements, innermost first. */
  private final Deque<Partial> open = new ArrayDeque<>();

  private record Partial(char type, long size, List<Reply> elements) {}

  /** Parses one whole frame, such as a {@link FrameScanner} has found. */
  public static Reply parseFrame(byte[] bytes, int offset, int length) throws ProtocolException {
    var parser = new ReplyParser();
    parser.feed(bytes, offset, length);
    Reply reply = parser.next();
    if (reply == null) {
      throw new ProtocolException("the reply is incomplete");
    }
    return reply;
  }

  public void feed(byte[] bytes, int offset, int length) {
    input.append(bytes, offset, length);
  }

  /** The next reply, or null until more bytes have been fed. */
  public @Nullable Reply next() throws ProtocolException {
    while (true) {
      int depth = open.size();
      Reply value = readValue();
      if (value == null && open.size() == depth) {
        return null;
      }
      while (value != null) {
        Partial parent = open.peek();
        if (parent == null) {
          return value;
        }
        parent.elements.add(value);
        value = null;
        if (parent.elements.size() == parent.size) {
          open.pop();
          value = new Reply.Aggregate(parent.type, parent.elements);
        }
      }
    }
  }

  /** Gives null if the value is incomplete, or if it opened an aggregate. */
  private @Nullable Reply readValue() throws ProtocolException {
    int lineEnd = findLineEnd();
    if (lineEnd < 0) {
      return null;
    }
    char type = (char) (input.array()[input.start()] & 0xff);
    if (type == '$' || type == '=' || type == '!') {
      return readBulk(type, lineEnd);
    }
    Reply value =
        switch (type) {
          case '+' -> new Reply.Status(text(lineEnd));
          case '-' -> new Reply.Failure(text(lineEnd));
          case ':' -> new Reply.Int(number(lineEnd));
          case '_' -> new Reply.Nil();
          case ',', '#', '(' -> new Reply.Scalar(type, text(lineEnd));
          case '*', '~', '>', '%' -> openAggregate(type, number(lineEnd));
          default -> throw new ProtocolException("unknown reply type " + (int) type);
        };
    input.consumeTo(lineEnd + 2);
    return value;
  }

  private @Nullable Reply openAggregate(char type, long size) throws ProtocolException {
    if (size <= 0) {
      return size == 0 ? new Reply.Aggregate(type, List.of()) : new Reply.Nil();
    }
    if (open.size() == MAX_DEPTH || size > Integer.MAX_VALUE) {
      throw new ProtocolException("reply is too deep or too long");
    }
    open.push(new Partial(type, type == '%' ? 2 * size : size, new ArrayList<>()));
    return null;
  }

  private @Nullable Reply readBulk(char type, int lineEnd) throws ProtocolException {
    long length = number(lineEnd);
    int content = lineEnd + 2;
    if (length == -1) {
      input.consumeTo(content);
      return new Reply.Nil();
    }
    if (length < (type == '=' ? VERBATIM_PREFIX : 0) || length > MAX_BULK_BYTES) {
      throw new ProtocolException("invalid bulk length");
    }
    if (length + 2 > input.end() - content) {
      return null;
    }
    int end = content + (int) length;
    byte[] bytes =
        Arrays.copyOfRange(input.array(), type == '=' ? content + VERBATIM_PREFIX : content, end);
    input.consumeTo(end + 2);
    return switch (type) {
      case '=' -> new Reply.Scalar(type, new String(bytes, UTF_8));
      case '!' -> new Reply.Failure(new String(bytes, UTF_8));
      default -> new Reply.Bulk(bytes);
    };
  }

  private int findLineEnd() throws ProtocolException {
    for (int at = input.start() + 1; at < input.end() - 1; at++) {
      if (input.array()[at] == '\r') {
        return at;
      }
    }
    if (input.size() > RequestParser.MAX_LINE_BYTES) {
      throw new ProtocolException("reply line is too long");
    }
    return -1;
  }

  private String text(int lineEnd) {
    return new String(input.array(), input.start() + 1, lineEnd - input.start() - 1, UTF_8);
  }

  private long number(int lineEnd) throws ProtocolException {
    try {
      return Numbers.parseLong(input.array(), input.start() + 1, lineEnd - input.start() - 1);
    } catch (NumberFormatException e) {
      throw new ProtocolException("invalid number in reply");
    }
  }
}
