package io.baton.node.replication;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.protocol.resp.InputBuffer;
import io.baton.protocol.resp.ProtocolException;

/**
 * How a primary says where its snapshot ends.
 *
 * @param endMark what follows the snapshot, or empty if its length is given
 */
record SnapshotFrame(String endMark, long length) {
  private static final String END_MARKED = "$EOF:";

  static SnapshotFrame parse(String header) throws ProtocolException {
    if (header.startsWith(END_MARKED) && header.length() > END_MARKED.length()) {
      return new SnapshotFrame(header.substring(END_MARKED.length()), Long.MAX_VALUE);
    }
    if (header.matches("\\$\\d{1,18}")) {
      return new SnapshotFrame("", Long.parseLong(header.substring(1)));
    }
    throw new ProtocolException("instead of a snapshot it sent " + header);
  }

  /** A primary sends nothing after the mark until the replica has answered. */
  boolean isEndedBy(InputBuffer input) {
    int length = endMark.length();
    return length > 0
        && input.size() >= length
        && new String(input.array(), input.end() - length, length, UTF_8).equals(endMark);
  }
}
