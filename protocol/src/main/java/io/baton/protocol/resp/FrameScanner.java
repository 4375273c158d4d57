package io.baton.protocol.resp;

/**
 * Finds where requests or replies end in a stream, without keeping or checking their bytes. A line
 * of no known type, such as an inline request, is a frame of its own.
 */
public final class FrameScanner {
  public static final int INCOMPLETE = -1;

  /** Keeps the arithmetic in range whatever a peer declares. */
  private static final long MAX_NUMBER = 1L << 40;

  private static final int NO_LINE = -1;

  private long valuesLeft;
  private long bulkBytesLeft;
  private int lineType = NO_LINE;
  private long number;
  private boolean negative;
  private int frameType;

  public boolean isBetweenFrames() {
    return valuesLeft == 0;
  }

  /** Whether the latest frame is a RESP3 push message, and so no request's reply. */
  public boolean isPush() {
    return frameType == '>';
  }

  /** Reads on to the end of the current frame and returns the offset after it, or INCOMPLETE. */
  public int scan(byte[] bytes, int from, int to) {
    int at = from;
    while (at < to) {
      if (bulkBytesLeft > 0) {
        int skipped = (int) Math.min(bulkBytesLeft, to - at);
        at += skipped;
        bulkBytesLeft -= skipped;
        valuesLeft -= bulkBytesLeft == 0 ? 1 : 0;
      } else {
        readLineByte(bytes[at++] & 0xff);
      }
      if (valuesLeft == 0) {
        return at;
      }
    }
    return INCOMPLETE;
  }

  private void readLineByte(int next) {
    if (lineType == NO_LINE) {
      lineType = next;
      number = 0;
      negative = false;
      if (valuesLeft == 0) {
        valuesLeft = 1;
        frameType = next;
      }
    } else if (next >= '0' && next <= '9') {
      number = Math.min(10 * number + (next - '0'), MAX_NUMBER);
    } else {
      negative |= next == '-';
    }
    if (next == '\n') {
      endLine();
    }
  }

  private void endLine() {
    long size = negative ? 0 : number;
    switch (lineType) {
      case '$', '=', '!' -> {
        bulkBytesLeft = negative ? 0 : size + 2;
        valuesLeft -= negative ? 1 : 0;
      }
      case '*', '~', '>' -> valuesLeft += size - 1;
      case '%' -> valuesLeft += 2 * size - 1;
      // Attributes come before the value that they describe.
      case '|' -> valuesLeft += 2 * size;
      default -> valuesLeft--;
    }
    lineType = NO_LINE;
  }
}
