package io.baton.node.aof;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.protocol.resp.ProtocolException;
import java.util.Arrays;

/** Tells a command or comment that a crash has cut short from one that only seems unfinished. */
final class TornWrite {
  private static final byte[] CHECKSUM = ("\r\n" + Checksums.SUM).getBytes(US_ASCII);

  private final byte[] bytes;
  private final int end;
  private int at;

  private TornWrite(byte[] bytes, int from, int to) {
    this.bytes = bytes;
    this.at = from;
    this.end = to;
  }

  /** Throws unless these bytes, with which a file ends, are the start of a well-formed item. */
  static void require(byte[] bytes, int from, int to) throws ProtocolException {
    if (from == to || bytes[from] != '*') {
      return;
    }
    new TornWrite(bytes, from, to).command();
    // A length that damage has made larger swallows whole writes.
    for (int i = from; i + CHECKSUM.length <= to; i++) {
      if (bytes[i] == '\r'
          && Arrays.equals(bytes, i, i + CHECKSUM.length, CHECKSUM, 0, CHECKSUM.length)) {
        throw new ProtocolException("a command whose length reaches past its checksum");
      }
    }
  }

  private void command() throws ProtocolException {
    length('*');
    while (at < end) {
      long length = length('$');
      at = (int) Math.min(end, at + length);
      lineEnd();
    }
  }

  private long length(char type) throws ProtocolException {
    expect(type, "a malformed command");
    int first = at;
    long length = 0;
    while (at < end && bytes[at] >= '0' && bytes[at] <= '9' && length <= Integer.MAX_VALUE) {
      length = 10 * length + bytes[at++] - '0';
    }
    if (length > Integer.MAX_VALUE || (at == first && at < end)) {
      throw new ProtocolException("a command with an invalid length");
    }
    lineEnd();
    return length;
  }

  private void lineEnd() throws ProtocolException {
    String fault = "a command with a line that does not end in CRLF";
    expect('\r', fault);
    expect('\n', fault);
  }

  private void expect(char wanted, String fault) throws ProtocolException {
    if (at < end && bytes[at++] != wanted) {
      throw new ProtocolException(fault);
    }
  }
}
