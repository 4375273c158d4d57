package io.baton.node.call;

import io.baton.node.data.Dataset;
import io.baton.protocol.command.CommandTable;
import io.baton.protocol.resp.ProtocolException;
import io.baton.protocol.resp.Request;
import io.baton.protocol.resp.RequestParser;
import io.baton.store.Prefetcher;
import io.baton.store.shared.Rope;
import io.baton.store.shared.Splices;
import java.util.Arrays;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Pipelined requests, parsed together before any of them runs. A look-up spends most of its time
 * waiting for memory; touching all of a batch's keys first lets those waits overlap.
 */
public final class Batch {
  private static final int CAPACITY = 64;

  /** Calls let go of a buffer that is larger than this, so that it can be collected. */
  private static final int RETAINED_BUFFER_BYTES = 2 << 20;

  private final CommandTable<Command> table;
  private final Dataset dataset;
  private final Prefetcher prefetcher;
  private final Call[] calls = new Call[CAPACITY];
  private final int[] ends = new int[CAPACITY];
  private final RequestParser trustedParser = new RequestParser(Integer.MAX_VALUE);
  private int size;
  private boolean holdsCopy;

  public Batch(CommandTable<Command> table, Dataset dataset) {
    this.table = table;
    this.dataset = dataset;
    this.prefetcher = dataset.store().newPrefetcher();
    Arrays.setAll(calls, _ -> new Call(dataset));
  }

  /**
   * Replaces the batch with the next complete requests, and returns whether there are any.
   *
   * @throws ProtocolException if the very first is malformed; a later one just ends the batch
   */
  public boolean fill(
      RequestParser parser,
      byte[] bytes,
      int from,
      int to,
      Splices splices,
      Session session,
      @Nullable Caller caller)
      throws ProtocolException {
    clear();
    add(parser, bytes, from, to, splices, session, caller);
    prepareToRun();
    return size > 0;
  }

  public void clear() {
    size = 0;
  }

  public boolean hasRoomFor(int requests) {
    return size + requests <= CAPACITY;
  }

  /** Like {@link #fill}, but keeps the requests that it has. {@link #prepareToRun} must follow. */
  public void add(
      RequestParser parser,
      byte[] bytes,
      int from,
      int to,
      Splices splices,
      Session session,
      @Nullable Caller caller)
      throws ProtocolException {
    parser.elide(splices.positions());
    int at = from;
    while (size < CAPACITY && at < to) {
      Call call = calls[size];
      try {
        at = parser.parse(bytes, at, to, call.request());
      } catch (ProtocolException e) {
        if (at == from) {
          throw e;
        }
        parser.reset();
        break;
      }
      if (at == RequestParser.INCOMPLETE) {
        break;
      }
      Request request = call.request();
      // An inline request has an array of its own.
      boolean hasLong =
          !splices.isEmpty() && request.isIn(bytes) && splices.hasAnyIn(request.start(), at);
      call.prepare(table, session, caller, prefetcher, hasLong ? splices : Splices.NONE);
      ends[size++] = at;
      if (hasLong && !request.isIn(bytes)) {
        // One copy on the heap is enough at a time.
        holdsCopy = true;
        break;
      }
    }
  }

  /** Touches the memory of the keys, and reads the time that the commands will go by. */
  public void prepareToRun() {
    if (size > 0) {
      prefetcher.run();
      if (!dataset.propagation().isInAtomic()) {
        dataset.expiry().readClock();
      }
    }
  }

  /** Replaces the batch with one request that is known to be whole and well formed. */
  public Call single(byte[] request, int length, Session session, Caller caller) {
    fillTrusted(request, 0, length, Splices.NONE, session, caller);
    return calls[0];
  }

  /**
   * Passes on some requests that are known to be whole and well formed, from an offset on and until
   * the action answers false. Returns where it stopped.
   */
  public int forEachWhile(Rope requests, int from, Caller caller, Predicate<Call> action) {
    int at = from;
    boolean goOn = true;
    while (goOn && at < requests.size()) {
      fillTrusted(
          requests.array(), at, requests.size(), requests.splices(), caller.session(), caller);
      for (int i = 0; goOn && i < size; i++) {
        goOn = action.test(call(i));
        at = ends[i];
      }
    }
    finishedWith(requests.array());
    return at;
  }

  public int size() {
    return size;
  }

  /** A call whose turn has come. */
  public Call call(int index) {
    calls[index].followSelection();
    return calls[index];
  }

  /** The offset after a call's request. */
  public int end(int index) {
    return ends[index];
  }

  /** Says that requests in this buffer have run. */
  public void finishedWith(byte[] buffer) {
    if (buffer.length > RETAINED_BUFFER_BYTES || holdsCopy) {
      holdsCopy = false;
      for (Call call : calls) {
        call.release();
      }
    }
  }

  private void fillTrusted(
      byte[] bytes, int from, int to, Splices splices, Session session, Caller caller) {
    try {
      fill(trustedParser, bytes, from, to, splices, session, caller);
    } catch (ProtocolException e) {
      throw new IllegalArgumentException("a stored request is malformed", e);
    }
  }
}
