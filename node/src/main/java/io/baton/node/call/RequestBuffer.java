package io.baton.node.call;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import io.baton.node.data.Dataset;
import io.baton.protocol.resp.FrameScanner;
import io.baton.protocol.resp.InputBuffer;
import io.baton.protocol.resp.ProtocolException;
import io.baton.protocol.resp.Request;
import io.baton.protocol.resp.RequestParser;
import io.baton.protocol.resp.RequestParser.Unfinished;
import io.baton.store.Store;
import io.baton.store.bytes.Slice;
import io.baton.store.memory.StoreFullException;
import io.baton.store.shared.RopeSink;
import io.baton.store.shared.RopeSlice;
import io.baton.store.shared.Shareable;
import io.baton.store.shared.SharedString;
import io.baton.store.shared.Splices;
import org.jspecify.annotations.Nullable;

/**
 * Requests that have arrived and not yet run. The content of a long argument goes straight to pages
 * of the store, and the array keeps only its length.
 *
 * <p>A request with an argument that does not fit is dropped at once, and the rest of it as that
 * arrives. In its place stands a request that is {@linkplain Call#isTooLarge too large}.
 */
public final class RequestBuffer {

  /** While an argument arrives, there must be room for its rest after each such part. */
  private static final int REVIEW_BYTES = 1 << 20;

  /** Enough of a request to hold its command's name. */
  private static final int HEAD_BYTES = 128;

  private static final byte[] DROPPED =
      ("*1\r\n$" + Shareable.MIN_BYTES + "\r\n\r\n").getBytes(US_ASCII);

  /** Null if all stays on the heap. */
  private final @Nullable Store store;

  private final Room room;
  private final InputBuffer input;
  private final Splices splices = new Splices();

  /** Runs ahead of whoever consumes the requests, to find the long arguments. */
  private final RequestParser scout = new RequestParser(Integer.MAX_VALUE);

  private final Slice part = new Slice();

  /** How many bytes the scout has found to be whole requests. */
  private int scoutedBytes;

  private boolean malformed;
  private @Nullable SharedString arriving;
  private int laterArguments;
  private @Nullable FrameScanner dropping;
  private boolean dropped;

  /** Decides whether a long argument may take memory. */
  @FunctionalInterface
  public interface Room {
    /** The head has the request's first arguments, if they are short. */
    boolean admits(Request head, int bytes);
  }

  /**
   * When empty, the buffer keeps its array only if that is no larger than {@code retainedBytes}.
   */
  public RequestBuffer(@Nullable Store store, Room room, int retainedBytes) {
    this.store = store;
    this.room = room;
    this.input = new InputBuffer(retainedBytes);
    scout.elide(splices.positions());
  }

  /** For another node's effects, which only the process's memory limits. */
  public static RequestBuffer forReplay(Dataset dataset, int retainedBytes) {
    return new RequestBuffer(
        dataset.store(), (_, bytes) -> dataset.memory().fitsOffHeap(bytes), retainedBytes);
  }

  /** For a tool, which has no store. */
  public static RequestBuffer onHeap(int retainedBytes) {
    return new RequestBuffer(null, (_, _) -> true, retainedBytes);
  }

  /** For reading what precedes the first request. */
  public InputBuffer plain() {
    return input;
  }

  public byte[] array() {
    return input.array();
  }

  public int start() {
    return input.start();
  }

  public int end() {
    return input.end();
  }

  /** The bytes in the array. */
  public int size() {
    return input.size();
  }

  public boolean isEmpty() {
    return input.isEmpty();
  }

  public Splices splices() {
    return splices;
  }

  /** The bytes in pages. */
  public long pagedBytes() {
    return splices.bytes() + (arriving == null ? 0 : arriving.length() - arriving.missingBytes());
  }

  /** Passes on all that has arrived from an offset in {@link #array} on. */
  public void writeTo(int from, RopeSink sink) {
    new RopeSlice().set(array(), from, end(), splices).writeTo(sink);
    if (arriving != null) {
      RopeSink.copy(arriving, arriving.length() - arriving.missingBytes(), sink);
    }
  }

  /** Whether a request has been dropped since the last call. */
  public boolean takeDropped() {
    boolean was = dropped;
    dropped = false;
    return was;
  }

  /**
   * Takes the next bytes.
   *
   * @throws StoreFullException if the array would outgrow the heap
   */
  public void append(byte[] bytes, int from, int to) {
    int rest = divert(bytes, from, to);
    if (rest < to) {
      if (store != null) {
        store.requireHeap(input.growthFor(to - rest));
      }
      int start = input.start();
      input.append(bytes, rest, to - rest);
      splices.shift(start - input.start());
    }
  }

  /** Appends whole requests, and shares their long arguments. */
  public void append(Shareable requests) {
    byte[] chunk = new byte[Shareable.MIN_BYTES];
    for (int at = 0; at < requests.length(); ) {
      int count = Math.min(chunk.length, requests.length() - at);
      requests.copyTo(at, chunk, 0, count);
      append(chunk, 0, count);
      at += count;
      Unfinished argument = scoutLongArgument();
      int begin = argument == null ? 0 : at - (end() - argument.offset());
      if (argument != null && argument.length() <= requests.length() - begin) {
        input.truncate(argument.offset());
        splices.add(end(), requests.share(begin, argument.length()));
        at = begin + argument.length();
      }
    }
  }

  /** Takes the bytes that do not belong in the array, and returns where the others begin. */
  public int divert(byte[] bytes, int from, int to) {
    int at = from;
    if (arriving != null) {
      int count = Math.min(to - at, arriving.missingBytes());
      fill(arriving, bytes, at, count);
      at += count;
    }
    if (dropping != null) {
      int end = dropping.scan(bytes, at, to);
      dropping = end == FrameScanner.INCOMPLETE ? dropping : null;
      at = end == FrameScanner.INCOMPLETE ? to : end;
    }
    return at;
  }

  /**
   * If the buffer ends in a long argument, has that go to pages. Calling this only after the whole
   * requests have been consumed spares them being parsed twice.
   */
  public void pageLongArgument(long maxBytes) {
    if (store == null || arriving != null || dropping != null) {
      return;
    }
    Unfinished argument = scoutLongArgument();
    if (argument == null || argument.length() > maxBytes) {
      return;
    }
    int begun = end() - argument.offset();
    laterArguments = argument.laterArguments();
    if (room.admits(head(), argument.length())) {
      arriving = store.newSharedString(argument.length());
      input.truncate(argument.offset());
      fill(arriving, array(), argument.offset(), begun);
    } else {
      drop(argument.length() - begun);
    }
  }

  /** Drops the requests before this offset in {@link #array}. */
  public void consumeTo(int offset) {
    scoutedBytes -= offset - start();
    if (scoutedBytes < 0) {
      scoutedBytes = 0;
      malformed = false;
      scout.reset();
    }
    splices.removeBefore(offset);
    input.consumeTo(offset);
  }

  /** Drops everything. Whoever is done with the buffer must call this, to free its pages. */
  public void clear() {
    consumeTo(end());
    splices.clear();
    dropping = null;
    releaseArriving();
  }

  /** Whoever consumes the requests refuses a malformed one, when its turn comes. */
  private @Nullable Unfinished scoutLongArgument() {
    try {
      while (!malformed && scoutedBytes < size()) {
        int from = start() + scoutedBytes;
        int next = scout.parse(array(), from, end(), null);
        if (next == RequestParser.INCOMPLETE) {
          Unfinished argument = scout.unfinished(array(), from, end());
          return argument != null && argument.length() >= Shareable.MIN_BYTES ? argument : null;
        }
        scoutedBytes = next - start();
      }
    } catch (ProtocolException e) {
      malformed = true;
    }
    return null;
  }

  private void fill(SharedString string, byte[] bytes, int offset, int count) {
    int missing = string.missingBytes() - count;
    if (missing > 0
        && missing / REVIEW_BYTES != string.missingBytes() / REVIEW_BYTES
        && !room.admits(head(), string.missingBytes())) {
      drop(missing);
      return;
    }
    try {
      string.fill(part.set(bytes, offset, count), 0, count);
    } catch (StoreFullException e) {
      drop(missing);
      return;
    }
    if (missing == 0) {
      splices.add(end(), string);
      arriving = null;
    }
  }

  private Request head() {
    Request head = new Request();
    int from = start() + scoutedBytes;
    try {
      new RequestParser(Integer.MAX_VALUE)
          .parse(array(), from, Math.min(end(), from + HEAD_BYTES), head);
    } catch (ProtocolException e) {
      throw new AssertionError("the scout has read it", e);
    }
    return head;
  }

  private void drop(int missingBytes) {
    releaseArriving();
    int from = start() + scoutedBytes;
    splices.removeAfter(from);
    input.truncate(from);
    scout.reset();
    int start = start();
    input.append(DROPPED, 0, DROPPED.length);
    splices.shift(start - start());
    splices.add(end() - 2, requireNonNull(store).newSharedString(0));
    dropped = true;
    byte[] rest = ("*" + (1 + laterArguments) + "\r\n$" + missingBytes + "\r\n").getBytes(US_ASCII);
    dropping = new FrameScanner();
    dropping.scan(rest, 0, rest.length);
  }

  private void releaseArriving() {
    if (arriving != null) {
      arriving.release();
      arriving = null;
    }
  }
}
