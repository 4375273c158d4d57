package io.baton.protocol.resp;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.protocol.Doubles;
import io.baton.protocol.Numbers;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.List;

/**
 * Writes RESP into a buffer that empties into a sink when it is full or flushed. A type that only
 * RESP3 has is written in its RESP2 form until {@link #useResp3} says otherwise.
 */
public class RespWriter {
  /** The buffer's largest size, and so the most that {@link #reserve} can give. */
  protected static final int MAX_BUFFER_BYTES = 32 * 1024;

  private static final int INITIAL_BUFFER_BYTES = 128;
  private static final int MAX_HEADER_BYTES = 1 + Numbers.MAX_LONG_LENGTH + 2;

  private final Sink sink;
  private byte[] buffer = new byte[INITIAL_BUFFER_BYTES];
  private int size;
  private long flushedBytes;
  private boolean resp3;

  /** Takes written bytes. The array is lent for the call only. */
  @FunctionalInterface
  public interface Sink {
    void write(byte[] bytes, int offset, int length);
  }

  public RespWriter(Sink sink) {
    this.sink = sink;
  }

  /** A request with these arguments. */
  public static byte[] encode(List<byte[]> arguments) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    RespWriter writer = new RespWriter(bytes::write);
    writer.array(arguments.size());
    arguments.forEach(writer::bulk);
    writer.flush();
    return bytes.toByteArray();
  }

  /** A request with these words. */
  public static byte[] encode(String... words) {
    return encode(Arrays.stream(words).map(word -> word.getBytes(UTF_8)).toList());
  }

  public final boolean isResp3() {
    return resp3;
  }

  public final void useResp3(boolean resp3) {
    this.resp3 = resp3;
  }

  public final void ok() {
    int at = reserve(5);
    buffer[at] = '+';
    buffer[at + 1] = 'O';
    buffer[at + 2] = 'K';
    buffer[at + 3] = '\r';
    buffer[at + 4] = '\n';
  }

  public final void status(String text) {
    line('+', text);
  }

  /** An error. The message starts with its code, such as {@code ERR}. */
  public void error(String message) {
    line('-', message);
  }

  public final void integer(long value) {
    header(':', value);
  }

  /** A missing value. */
  public final void nil() {
    if (resp3) {
      line('_', "");
    } else {
      header('$', -1);
    }
  }

  /** A missing list, which RESP2 tells apart from a missing value. */
  public final void nilArray() {
    if (resp3) {
      nil();
    } else {
      header('*', -1);
    }
  }

  public final void bulk(byte[] bytes, int offset, int length) {
    header('$', length);
    raw(bytes, offset, length);
    crlf();
  }

  /** One bulk string made of a prefix and further bytes. */
  public final void bulk(byte[] prefix, byte[] bytes, int offset, int length) {
    header('$', (long) prefix.length + length);
    raw(prefix, 0, prefix.length);
    raw(bytes, offset, length);
    crlf();
  }

  public final void bulk(byte[] bytes) {
    bulk(bytes, 0, bytes.length);
  }

  public final void bulk(String text) {
    bulk(text.getBytes(UTF_8));
  }

  /** A number's digits as a bulk string. */
  public final void bulk(long value) {
    int length = Numbers.length(value);
    header('$', length);
    int at = reserve(length);
    Numbers.format(value, buffer, at);
    crlf();
  }

  /** A double, which RESP2 has as a bulk string. */
  public final void decimal(double value) {
    if (Doubles.printsAsInteger(value)) {
      if (resp3) {
        header(',', (long) value);
      } else {
        bulk((long) value);
      }
    } else {
      decimal(Doubles.format(value));
    }
  }

  /** A double that is in digits already. */
  public final void decimal(String digits) {
    if (resp3) {
      line(',', digits);
    } else {
      bulk(digits);
    }
  }

  /** Text for people, which a RESP3 client shows without quoting. */
  public final void verbatim(String text) {
    if (!resp3) {
      bulk(text);
      return;
    }
    byte[] bytes = ("txt:" + text).getBytes(UTF_8);
    header('=', bytes.length);
    raw(bytes, 0, bytes.length);
    crlf();
  }

  public final void array(long elements) {
    header('*', elements);
  }

  /** A message that is no request's reply. */
  public final void push(long elements) {
    header(resp3 ? '>' : '*', elements);
  }

  public final void set(long elements) {
    header(resp3 ? '~' : '*', elements);
  }

  /** Announces this many names, each followed by its value. */
  public final void map(long pairs) {
    header(resp3 ? '%' : '*', resp3 ? pairs : 2 * pairs);
  }

  /** Bytes that are RESP already. */
  public final void raw(byte[] bytes, int offset, int length) {
    if (length > MAX_BUFFER_BYTES) {
      bypass(length);
      sink.write(bytes, offset, length);
    } else {
      int at = reserve(length);
      System.arraycopy(bytes, offset, buffer, at, length);
    }
  }

  /** All the bytes written so far, flushed or not. */
  public final long writtenBytes() {
    return flushedBytes + size;
  }

  /** Hands what is buffered to the sink. */
  public final void flush() {
    if (size > 0) {
      int length = size;
      size = 0;
      flushedBytes += length;
      sink.write(buffer, 0, length);
    }
  }

  /** Flushes, and counts bytes that are about to reach the sink in another way. */
  protected final void bypass(long length) {
    flush();
    flushedBytes += length;
  }

  protected final void header(char type, long value) {
    int at = reserve(MAX_HEADER_BYTES);
    buffer[at] = (byte) type;
    int end = Numbers.format(value, buffer, at + 1);
    buffer[end] = '\r';
    buffer[end + 1] = '\n';
    size = end + 2;
  }

  protected final void crlf() {
    int at = reserve(2);
    buffer[at] = '\r';
    buffer[at + 1] = '\n';
  }

  /** Counts this many bytes as written, and returns where in {@link #buffer} they belong. */
  protected final int reserve(int length) {
    if (length > buffer.length - size) {
      makeRoom(length);
    }
    size += length;
    return size - length;
  }

  /** Valid until the next {@link #reserve}. */
  protected final byte[] buffer() {
    return buffer;
  }

  private void makeRoom(int length) {
    if (size + length > MAX_BUFFER_BYTES) {
      flush();
    }
    if (size + length > buffer.length) {
      buffer = Arrays.copyOf(buffer, Math.min(2 * (size + length), MAX_BUFFER_BYTES));
    }
  }

  /** Line breaks become spaces, or quoted input could end the line and forge another reply. */
  private void line(char type, String text) {
    byte[] bytes = (type + text.replace('\r', ' ').replace('\n', ' ')).getBytes(UTF_8);
    raw(bytes, 0, bytes.length);
    crlf();
  }
}
