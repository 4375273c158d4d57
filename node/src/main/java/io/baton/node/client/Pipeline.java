package io.baton.node.client;

import io.baton.node.call.Batch;
import io.baton.node.call.Call;
import io.baton.node.call.RequestBuffer;
import io.baton.node.config.Settings;
import io.baton.node.data.Dataset;
import io.baton.node.data.Holds.Hold;
import io.baton.node.host.Environment;
import io.baton.node.stats.Stats;
import io.baton.node.stats.Stats.Counter;
import io.baton.protocol.resp.ErrorCode;
import io.baton.protocol.resp.ProtocolException;
import io.baton.protocol.resp.RequestParser;
import io.baton.runtime.Link;
import io.baton.store.memory.StoreFullException;
import io.baton.store.shared.Splices;
import org.jspecify.annotations.Nullable;

/**
 * Runs one client's requests in the order they arrive, straight from the array they were read into.
 * A request that has to wait stays unconsumed, with all those behind it, and is parsed and routed
 * afresh later: so it is run or redirected, never both.
 */
final class Pipeline implements Link.Listener {
  /** After this much input in one turn, other clients get theirs. */
  private static final int TURN_BYTES = 256 * 1024;

  private static final int RETAINED_INPUT_BYTES = 32 * 1024;

  /** A client that has stopped sending may be gone, so its requests wait out only short holds. */
  private static final long LAST_HOLD_MILLIS = 1000;

  private static final int TOP_UP_BYTES = 4 * 1024;
  private static final int UNAUTHENTICATED_BACKLOG_BYTES = 1024 * 1024;

  private final Connection connection;
  private final Settings settings;
  private final Environment environment;
  private final Stats stats;
  private final Dataset dataset;
  private final Dispatch dispatch;
  private final Arrivals arrivals;
  private final Link link;
  private final RequestParser parser;
  private final RequestBuffer backlog;
  private final Runnable retry = this::retry;
  private final Runnable runRest = this::runRest;

  /** A batch whose calls from one index to another are the backlog's first requests. */
  private @Nullable Batch parsedInto;

  private int parsedFrom;
  private int parsedTo;
  private @Nullable Hold heldBy;
  private boolean awaitingRetry;
  private boolean inputEnded;
  private long activeMillis;
  private long receivedBytes;

  Pipeline(
      Settings settings,
      Environment environment,
      Stats stats,
      Dataset dataset,
      Dispatch dispatch,
      Arrivals arrivals,
      Connection connection,
      Link link) {
    this.arrivals = arrivals;
    this.link = link;
    this.settings = settings;
    this.environment = environment;
    this.stats = stats;
    this.dataset = dataset;
    this.dispatch = dispatch;
    this.connection = connection;
    this.backlog = new RequestBuffer(dataset.store(), dispatch::admits, RETAINED_INPUT_BYTES);
    this.parser = new RequestParser(settings.maxBulkBytes());
  }

  @Override
  public void received(byte[] bytes, int offset, int length) {
    stats.add(Counter.TOTAL_NET_INPUT_BYTES, length);
    stats.count(Counter.TOTAL_READS_PROCESSED);
    receivedBytes += length;
    if (!backlog.isEmpty() && bufferedBytes() + length > backlogLimit()) {
      environment.log().warn("Closed {}: over client-query-buffer-limit", connection.remote());
      stats.count(Counter.CLIENT_QUERY_BUFFER_LIMIT_DISCONNECTIONS);
      refuse("unprocessed input exceeds client-query-buffer-limit");
      return;
    }
    try {
      if (length <= Arrivals.MAX_BYTES && backlog.isEmpty() && mayRun()) {
        backlog.append(bytes, offset, offset + length);
        arrivals.add(this);
        return;
      }
      take(bytes, offset, offset + length);
    } catch (StoreFullException | OutOfMemoryError e) {
      closeForMemory(e);
    }
    connection.flush();
  }

  @Override
  public void drained() {
    connection.drained();
    resume();
  }

  @Override
  public boolean inputEnded() {
    resume();
    inputEnded = hasMoreToAnswer();
    endForwardedInput();
    if (inputEnded) {
      closeIfHeldLater();
    } else if (connection.output().isDelayed()) {
      // The link closes once those replies have left.
      connection.close();
      return true;
    }
    return inputEnded;
  }

  /** A blocked client does not count: it might take an element that nobody reads. */
  private boolean hasMoreToAnswer() {
    Connection.Deferred deferred = connection.deferred();
    return !connection.isClosed()
        && (deferred == null
            ? awaitsForwardedReply() || (!backlog.isEmpty() && !mayRun())
            : !deferred.isInterruptible());
  }

  private boolean awaitsForwardedReply() {
    Forwarded forwarded = connection.forwarded();
    return forwarded != null && forwarded.isBusy();
  }

  private void endForwardedInput() {
    Forwarded forwarded = connection.forwarded();
    if (inputEnded && forwarded != null) {
      forwarded.endInput();
    }
  }

  private void closeIfHeldLater() {
    environment
        .scheduler()
        .schedule(
            LAST_HOLD_MILLIS,
            () -> {
              if (isHeld() && !awaitsForwardedReply()) {
                connection.close();
              } else if (!connection.isClosed()) {
                closeIfHeldLater();
              }
            });
  }

  @Override
  public void closed(String reason) {
    // Its last requests may have come in this turn.
    resume();
    connection.end();
  }

  long bufferedBytes() {
    return backlog.size() + pagedBytes();
  }

  long pagedBytes() {
    return backlog.pagedBytes();
  }

  long receivedBytes() {
    return receivedBytes;
  }

  boolean isHeld() {
    return heldBy != null;
  }

  long activeMillis() {
    return activeMillis;
  }

  void markActive() {
    activeMillis = dataset.expiry().now();
  }

  /** Runs what it can of the requests that have arrived. */
  void resume() {
    link.guard(runRest);
  }

  /** Adds the requests that have arrived to a batch, and returns how many they are. */
  int parseInto(Batch batch) {
    parsedInto = batch;
    parsedFrom = batch.size();
    try {
      if (mayRun()) {
        batch.add(
            limitedParser(),
            backlog.array(),
            backlog.start(),
            backlog.end(),
            backlog.splices(),
            connection.session(),
            connection);
      }
    } catch (ProtocolException e) {
      // It is refused when it is parsed again.
      parser.reset();
    }
    parsedTo = batch.size();
    return parsedTo - parsedFrom;
  }

  private void runRest() {
    if (connection.isClosed()) {
      return;
    }
    try {
      runParsed();
      if (!backlog.isEmpty()) {
        runBacklog();
        pageLongArgument();
      }
    } catch (StoreFullException | OutOfMemoryError e) {
      closeForMemory(e);
    }
    connection.flush();
    endForwardedInput();
    if (inputEnded && !hasMoreToAnswer()) {
      connection.close();
    }
  }

  private void runParsed() {
    Batch batch = parsedInto;
    parsedInto = null;
    if (batch != null && parsedFrom < parsedTo) {
      dispatch.beginBatch();
      int rest = runBatch(batch, parsedFrom, parsedTo, backlog.start());
      markActive();
      consumeTo(rest);
    }
  }

  private void closeForMemory(Throwable cause) {
    if (cause instanceof StoreFullException) {
      environment.log().warn("Closed {}: its input does not fit in memory", connection.remote());
      closeWith(ErrorCode.OOM.message(Call.TOO_LARGE));
    } else {
      // The command may have run in part, and so may its reply.
      environment.log().warn("Closed {}: its command ran out of memory", connection.remote());
      connection.close();
    }
  }

  void abandon() {
    backlog.clear();
    if (heldBy != null) {
      heldBy.stopAwaiting(retry);
    }
  }

  private void retry() {
    heldBy = null;
    awaitingRetry = false;
    resume();
  }

  private void take(byte[] bytes, int from, int to) {
    int rest = backlog.divert(bytes, from, to);
    answerIfDropped();
    rest = runBacklogWith(bytes, rest, to);
    if (backlog.isEmpty()) {
      rest = run(bytes, rest, to, Splices.NONE);
    }
    if (rest < to && !connection.isClosed()) {
      backlog.append(bytes, rest, to);
    }
    pageLongArgument();
  }

  private void pageLongArgument() {
    if (!backlog.isEmpty() && connection.login().isAdmitted()) {
      backlog.pageLongArgument(settings.maxBulkBytes());
      answerIfDropped();
    }
  }

  private void answerIfDropped() {
    if (backlog.takeDropped()) {
      // The request that it had begun to read has been replaced.
      parser.reset();
      runBacklog();
    }
  }

  private void runBacklog() {
    consumeTo(run(backlog.array(), backlog.start(), backlog.end(), backlog.splices()));
  }

  private void consumeTo(int rest) {
    if (!connection.isClosed()) {
      backlog.consumeTo(rest);
    }
  }

  /**
   * Copies little more than completes the backlog's last request. Returns where the rest begins.
   */
  private int runBacklogWith(byte[] bytes, int from, int to) {
    int at = from;
    while (!backlog.isEmpty() && at < to && mayRun()) {
      int count = Math.min(to - at, TOP_UP_BYTES);
      backlog.append(bytes, at, at + count);
      at += count;
      runBacklog();
      if (backlog.size() <= at - from) {
        at -= backlog.size();
        backlog.consumeTo(backlog.end());
      }
    }
    return at;
  }

  /** Returns the offset of the first request that did not run. */
  private int run(byte[] bytes, int from, int to, Splices splices) {
    Batch batch = dispatch.batch();
    int at = from;
    try {
      while (at < to
          && mayRun()
          && batch.fill(
              limitedParser(), bytes, at, to, splices, connection.session(), connection)) {
        dispatch.beginBatch();
        at = runBatch(batch, 0, batch.size(), at);
        if (at - from > TURN_BYTES && at < to && mayRun()) {
          awaitingRetry = true;
          environment.scheduler().schedule(0, retry);
        }
      }
    } catch (ProtocolException e) {
      if (awaitsForwardedReply()) {
        // It is refused when it is parsed again, after the replies that come before.
        parser.reset();
      } else {
        refuse(e.getMessage());
      }
    }
    if (at > from) {
      markActive();
      batch.finishedWith(bytes);
    }
    return at;
  }

  /** Runs some of a batch's calls, and returns the offset of the first request that did not run. */
  private int runBatch(Batch batch, int first, int end, int offset) {
    int at = offset;
    for (int i = first; i < end && mayRun(); i++) {
      Hold hold = dispatch.dispatch(batch.call(i));
      if (hold == null) {
        at = batch.end(i);
      } else {
        heldBy = hold;
        awaitingRetry = true;
        hold.await(retry);
      }
    }
    if (!mayRun()) {
      parser.reset();
    }
    return at;
  }

  /** Any batch may have changed whether the client is logged in. */
  private RequestParser limitedParser() {
    if (connection.login().isAdmitted()) {
      parser.limitBulkTo(settings.maxBulkBytes());
    } else {
      parser.limitForUnauthenticated();
    }
    return parser;
  }

  private long backlogLimit() {
    return connection.login().isAdmitted()
        ? settings.maxQueryBytes()
        : UNAUTHENTICATED_BACKLOG_BYTES;
  }

  private boolean mayRun() {
    return !awaitingRetry && connection.mayRunCommands();
  }

  private void refuse(@Nullable String cause) {
    closeWith("ERR Protocol error: " + cause);
  }

  /** The error must not pass for the reply of a command that has been forwarded. */
  private void closeWith(String error) {
    if (!awaitsForwardedReply()) {
      connection.session().replies().error(error);
    }
    connection.close();
  }
}
