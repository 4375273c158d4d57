package io.baton.node.aof;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.node.call.RequestBuffer;
import io.baton.protocol.resp.ProtocolException;
import io.baton.store.shared.Splices;

/** Tells a command or comment that a crash has cut short from one that only seems unfinished. */
final class TornWrite {
  private static final byte[] CHECKSUM = ("\r\n" + Checksums.SUM).getBytes(US_ASCII);

  private final byte[] bytes;
  private final Splices splices;
  private final int end;
  private int at;

  /** How much of {@link #CHECKSUM} the latest bytes match. */
  private int matched;

  private TornWrite(RequestBuffer input, int from) {
    this.bytes = input.array();
    this.splices = input.splices();
    this.at = from;
    this.end = input.end();
  }

  /** Throws unless the input, with which a file ends, goes on as a well-formed item starts. */
  static void require(RequestBuffer input, int from) throws ProtocolException {
    if (from == input.end() || input.array()[from] != '*') {
      return;
    }
    var write = new TornWrite(input, from);
    write.command();
    // A length that damage has made larger swallows whole writes.
    input.writeTo(from, write::searchForChecksum);
    if (write.matched == CHECKSUM.length) {
      throw new ProtocolException("a command whose length reaches past its checksum");
    }
  }

  private void searchForChecksum(byte[] part, int offset, int length) {
    for (int i = offset; i < offset + length && matched < CHECKSUM.length; i++) {
      matched = part[i] == CHECKSUM[matched] ? matched + 1 : part[i] == CHECKSUM[0] ? 1 : 0;
    }
  }

  private void command() throws ProtocolException {
    length('*');
    while (at < end) {
      long length = length('$');
      at = splices.at(at) != null ? at : (int) Math.min(end, at + length);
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
