package io.baton.node.aof;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.node.call.LongTransaction;
import io.baton.node.call.Replayer;
import io.baton.node.call.RequestBuffer;
import io.baton.node.data.Dataset;
import io.baton.node.stream.Position;
import io.baton.protocol.resp.ProtocolException;
import io.baton.protocol.resp.Request;
import io.baton.protocol.resp.RequestParser;
import io.baton.store.memory.StoreFullException;
import io.baton.store.rdb.RdbException;
import io.baton.store.rdb.RdbReader;
import io.baton.store.shared.RopeSlice;
import io.baton.store.shared.Splices;
import org.jspecify.annotations.Nullable;

/**
 * Reads one part of an append-only file, from chunks that may be cut anywhere: a snapshot,
 * commands, or one after the other. It passes on only whole commands and whole transactions.
 */
public final class LogParser {
  private static final int RETAINED_BYTES = 1 << 20;
  private static final byte[] ZEROS = new byte[64 * 1024];

  private final Contents contents;
  private final RequestBuffer input;

  /** Null if all stays on the heap. */
  private final @Nullable LongTransaction waiting;

  private final RopeSlice item = new RopeSlice();
  private final RequestParser parser = new RequestParser(Integer.MAX_VALUE);
  private final Request request = new Request();
  private final Checksums checksums = new Checksums();
  private final AofPosition scanned = new AofPosition();
  private final AofPosition passedOn = new AofPosition();
  private @Nullable RdbReader snapshot;
  private long fileBytes;
  private long wholeBytes;
  private int scannedBytes;
  private boolean inTransaction;

  /** A power cut can leave zeros at a file's end, so they count only once something follows. */
  private long trailingZeros;

  /** Takes what a file holds. */
  public interface Contents {
    /** The reader for the snapshot with which the file begins. */
    RdbReader snapshot() throws ProtocolException;

    void snapshotEnded();

    /** Takes commands and comment lines, the first of which has this offset in the file. */
    void commands(byte[] bytes, int from, int to, Splices splices, long fileOffset)
        throws ProtocolException;
  }

  /** A parser that passes on every argument in the array. */
  public LogParser(Contents contents) {
    this(contents, RequestBuffer.onHeap(RETAINED_BYTES), null);
  }

  /** A parser that reads long arguments into a node's pages. */
  LogParser(Contents contents, Dataset dataset) {
    this(contents, RequestBuffer.forReplay(dataset, RETAINED_BYTES), new LongTransaction(dataset));
  }

  private LogParser(Contents contents, RequestBuffer input, @Nullable LongTransaction waiting) {
    this.waiting = waiting;
    this.contents = contents;
    this.input = input;
    parser.elide(input.splices().positions());
  }

  public void feed(byte[] bytes, int length) throws ProtocolException, RdbException {
    if (fileBytes == 0 && length > 0 && (bytes[0] == 'R' || bytes[0] == 'V')) {
      snapshot = contents.snapshot();
    }
    fileBytes += length;
    int from = 0;
    if (snapshot != null) {
      from = snapshot.feed(bytes, 0, length);
      wholeBytes += from;
      if (!snapshot.finished()) {
        return;
      }
      snapshot = null;
      contents.snapshotEnded();
    }
    int to = length;
    while (to > from && bytes[to - 1] == 0) {
      to--;
    }
    if (to > from) {
      while (trailingZeros > 0) {
        int count = (int) Math.min(trailingZeros, ZEROS.length);
        trailingZeros -= count;
        take(ZEROS, 0, count);
      }
      take(bytes, from, to);
    }
    trailingZeros += length - to;
  }

  /** Says that the file has ended, and gives the length of its unfinished last write. */
  public long end() throws ProtocolException {
    if (snapshot != null) {
      throw new ProtocolException("the snapshot is cut short at byte " + fileBytes);
    }
    try {
      TornWrite.require(input, input.start() + scannedBytes);
    } catch (ProtocolException e) {
      throw located(e);
    } finally {
      input.clear();
      if (waiting != null) {
        waiting.clear();
      }
    }
    return fileBytes - wholeBytes;
  }

  Checksums checksums() {
    return checksums;
  }

  /** The length of all that was passed on. */
  public long wholeBytes() {
    return wholeBytes;
  }

  /** Where in the replication stream that has led from a place. Null if that is unknown. */
  public @Nullable Position positionFrom(@Nullable Position start) {
    return passedOn.from(start);
  }

  private void take(byte[] bytes, int from, int to) throws ProtocolException {
    int whole = 0;
    try {
      input.append(bytes, from, to);
      if (input.takeDropped()) {
        throw Replayer.tooLarge();
      }
      while (scannedBytes < input.size() && scanItem()) {
        if (!inTransaction) {
          whole = scannedBytes;
          passedOn.copy(scanned);
        }
      }
    } catch (ProtocolException e) {
      throw located(e);
    } catch (StoreFullException e) {
      throw located(Replayer.tooLarge());
    }
    if (whole > 0) {
      if (waiting != null) {
        waiting.drainTo(this::passOn);
      }
      contents.commands(
          input.array(), input.start(), input.start() + whole, input.splices(), wholeBytes);
      wholeBytes += fileBytesOf(whole);
      input.consumeTo(input.start() + whole);
      scannedBytes -= whole;
    }
    if (waiting != null && scannedBytes > LongTransaction.MAX_HEAP_BYTES) {
      waiting.take(input, scannedBytes);
      scannedBytes = 0;
    }
    input.pageLongArgument(Integer.MAX_VALUE);
    if (input.takeDropped()) {
      throw located(Replayer.tooLarge());
    }
  }

  private void passOn(byte[] commands, Splices splices) throws ProtocolException {
    contents.commands(commands, 0, commands.length, splices, wholeBytes);
    wholeBytes += commands.length + splices.bytes();
  }

  /** How much of the file the first bytes of the input stand for. */
  private long fileBytesOf(int count) {
    return count + input.splices().bytesIn(input.start(), input.start() + count);
  }

  private ProtocolException located(ProtocolException cause) {
    long offset = wholeBytes + (waiting == null ? 0 : waiting.bytes()) + fileBytesOf(scannedBytes);
    return new ProtocolException(cause.getMessage() + " at byte " + offset);
  }

  /** Returns false if the item is not all here. */
  private boolean scanItem() throws ProtocolException {
    byte[] bytes = input.array();
    int start = input.start() + scannedBytes;
    byte first = bytes[start];
    boolean blank =
        first == '\n' || (first == '\r' && (start + 1 == input.end() || bytes[start + 1] == '\n'));
    if (first != '*' && first != '#' && !blank) {
      throw new ProtocolException("neither a command nor a comment");
    }
    int end = parser.parse(bytes, start, input.end(), request);
    if (end == RequestParser.INCOMPLETE) {
      return false;
    }
    if (first == '#') {
      scanned.comment(new String(bytes, start, end - start, US_ASCII).strip());
      checksums.comment(bytes, start, end);
    } else if (request.count() > 0) {
      checksums.command(item.set(bytes, start, end, input.splices()));
      inTransaction = request.is(0, "MULTI") || (inTransaction && !request.is(0, "EXEC"));
      scanned.command(request, item.totalBytes());
    }
    scannedBytes = end - input.start();
    return true;
  }
}
