package io.baton.node.forward;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.client.Connection;
import io.baton.node.client.Forwarded;
import io.baton.node.client.Output.ReplyMode;
import io.baton.node.client.Transaction;
import io.baton.node.data.Holds.Hold;
import io.baton.node.stats.Stats;
import io.baton.node.tracking.Tracker;
import io.baton.protocol.ScriptErrors;
import io.baton.protocol.peer.Capability;
import io.baton.protocol.resp.ErrorCode;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.RespWriter;
import io.baton.remote.ConnectionFailure;
import io.baton.remote.Exchange;
import io.baton.runtime.Endpoint;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One client's commands at the primary. Plain ones are pipelined, and anything else waits until
 * they are answered. Only a command that the primary says it has not run is ever routed again.
 */
final class Forwarder implements Forwarded {
  private static final int MAX_IN_FLIGHT = 64;
  private static final long MAX_IN_FLIGHT_BYTES = 1 << 20;

  /** How long a node may be silent that this one does not follow, or no longer hears from. */
  private static final long MAX_SILENCE_MILLIS = 5000;

  /** For how long, and how often, a command is sent to nodes that say they do not lead. */
  private static final long MAX_SEARCH_MILLIS = 10_000;

  private static final long RETRY_MILLIS = 2;
  private static final byte[] MULTI = RespWriter.encode("MULTI");

  private final Forwarding node;
  private final Connection client;
  private final Hold hold;
  private final Runnable routeAgain = this::routeAgain;

  /** What has come back since nothing was last in flight, and what came back before that. */
  private final Deque<Returned> refused = new ArrayDeque<>(1);

  private final Deque<Returned> unrouted = new ArrayDeque<>(1);
  private @Nullable SuccessorLink link;
  private @Nullable Errand alone;
  private int inFlight;
  private long keptBytes;
  private long searchDeadline = Long.MAX_VALUE;
  private boolean changing;
  private boolean watching;
  private boolean inputEnded;
  private boolean leaving;
  private boolean dismissed;
  private boolean closed;

  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Returned(byte[] request, boolean isMuted, long sinceMillis, List<String> ids) {}

  Forwarder(Forwarding node, Connection client) {
    this.node = node;
    this.client = client;
    this.hold = node.dataset.holds().unplaced();
  }

  @Override
  public boolean isBusy() {
    return !closed && (inFlight > 0 || changing || !refused.isEmpty() || !unrouted.isEmpty());
  }

  @Override
  public boolean isBlocked() {
    return alone != null && alone.blocks;
  }

  @Override
  public void endInput() {
    inputEnded = true;
    if (isBlocked() && link != null) {
      link.connection().endOutput();
    }
  }

  @Override
  public boolean isWatching() {
    return watching;
  }

  @Override
  public void unwatch() {
    if (watching && link != null) {
      link.connection().call(RespWriter.encode("UNWATCH"), _ -> {}, _ -> {});
    }
    watching = false;
  }

  @Override
  public long bytes() {
    return keptBytes + (link == null ? 0 : link.bytes());
  }

  @Override
  public void close() {
    closed = true;
    watching = false;
    dropLink();
    node.remove(client);
  }

  @Nullable Hold holdFor(Call call, Supplier<@Nullable Endpoint> destination) {
    if (!isBusy()) {
      return null;
    }
    boolean hasRoom =
        inFlight > 0
            && inFlight < MAX_IN_FLIGHT
            && keptBytes + call.requestBytes() < MAX_IN_FLIGHT_BYTES
            && alone == null
            && refused.isEmpty()
            && unrouted.isEmpty();
    return hasRoom && link != null && link.leadsTo(destination.get()) && !Errand.blocks(call)
        ? null
        : hold;
  }

  @Nullable Hold send(Call call, Endpoint primary) {
    if (leaving) {
      return hold;
    }
    if (link == null || !link.leadsTo(primary)) {
      dropLink();
      link = new SuccessorLink(node, client, primary, this::dropLink);
    }
    byte[] change = link.nextChange();
    if (change != null) {
      // Should it fail, the command would run in another database.
      changing = true;
      link.connection()
          .call(change, reply -> changed(!(reply instanceof Reply.Failure)), _ -> changed(false));
      return hold;
    }
    Errand errand;
    try {
      errand = new Errand(call, node);
    } catch (CommandException refusal) {
      if (inFlight > 0) {
        return hold;
      }
      throw refusal;
    }
    boolean tracks = track(call) && !errand.blocks;
    if (errand.isTransaction || errand.blocks || errand.watches || tracks) {
      alone = errand;
    }
    if (tracks) {
      // An invalidation must not overtake the value that it is about.
      client.output().withholdPushes();
    }
    inFlight++;
    keptBytes += errand.commands().length;
    node.stats.count(Stats.Counter.FORWARDED_COMMANDS);
    client.starting(requireNonNull(call.command()));
    new Sent(errand, link, tracks).begin();
    if (inputEnded) {
      endInput();
    }
    return null;
  }

  void again(byte[] request, long waitedMillis) {
    long since = node.environment.clock().millis() - waitedMillis;
    unrouted.add(
        new Returned(request, client.output().replyMode() != ReplyMode.ON, since, List.of()));
    node.environment.scheduler().endOfTurn(routeAgain);
  }

  /** Gives up a link that is of no more use, and ends once this node serves the client itself. */
  void review(@Nullable Endpoint successor) {
    if (inFlight == 0 && !changing && link != null && !link.leadsTo(successor)) {
      dropLink();
    }
    if (successor == null && !isBusy()) {
      close();
    }
  }

  void timePassed(long millis) {
    SuccessorLink watched = link;
    if (watched != null
        && (leaving || !watched.connection().isReady() || !node.isInStepWith(watched.primary()))) {
      watched.connection().timePassed(millis, MAX_SILENCE_MILLIS);
    }
  }

  /** Closes the client between two replies. A command that is blocked gets none. */
  void leave() {
    leaving = true;
    if (link != null) {
      link.connection().endOutput();
    }
    goOn();
  }

  /** The primary's writes come here by replication, so this node can tell the client of them. */
  private boolean track(Call call) {
    Tracker tracker = client.tracker();
    Transaction transaction = client.transaction();
    if (tracker != null && transaction != null) {
      transaction.forEach(
          node.transactionBatch(),
          client,
          queued -> node.connections.tracking().forwarded(tracker, queued));
    } else if (tracker != null) {
      node.connections.tracking().forwarded(tracker, call);
    }
    return tracker != null;
  }

  private void changed(boolean well) {
    changing = false;
    if (!well) {
      dropLink();
    }
    goOn();
  }

  private void dropLink() {
    if (link != null) {
      link.connection().close();
      link = null;
      // For a WAIT that this node answers.
      client.wroteUpTo(node.replication.offset());
    }
    loseWatches();
  }

  private void loseWatches() {
    if (watching) {
      watching = false;
      node.connections.watches().breakFor(client);
    }
  }

  private void goOn() {
    if (closed || inFlight > 0) {
      return;
    }
    if (leaving || dismissed) {
      client.close();
      return;
    }
    long delayMillis = refused.isEmpty() ? 0 : RETRY_MILLIS;
    while (!refused.isEmpty()) {
      unrouted.addFirst(refused.removeLast());
    }
    if (unrouted.isEmpty()) {
      hold.release();
      client.resumeSoon();
    } else {
      node.environment.scheduler().schedule(delayMillis, routeAgain);
    }
  }

  /** One at a time, since each may run here, wait or be sent on. */
  private void routeAgain() {
    while (!closed && inFlight == 0 && !changing && !unrouted.isEmpty()) {
      if (client.isBlocked()) {
        node.environment.scheduler().schedule(RETRY_MILLIS, routeAgain);
        return;
      }
      Hold waitingFor = route(unrouted.getFirst());
      if (waitingFor != null) {
        if (!waitingFor.equals(hold)) {
          waitingFor.await(routeAgain);
        }
        return;
      }
      unrouted.pollFirst();
    }
    if (!changing) {
      goOn();
    }
  }

  private @Nullable Hold route(Returned returned) {
    long waitedMillis = node.environment.clock().millis() - returned.sinceMillis;
    byte[] request =
        Errand.resumed(parse(returned.request), returned.request, waitedMillis, returned.ids);
    ReplyMode mode = client.output().replyMode();
    client.output().setReplyMode(returned.isMuted ? ReplyMode.OFF : mode);
    Hold waitingFor = node.dispatch(this, parse(request));
    client.output().setReplyMode(mode);
    client.output().flushSoon();
    return waitingFor;
  }

  private Call parse(byte[] request) {
    return node.batch().single(request, request.length, client.session(), client);
  }

  private final class Sent implements Exchange {
    private final Errand errand;
    private final SuccessorLink by;
    private final boolean withholdsPushes;
    private final long sentMillis = node.environment.clock().millis();
    private boolean wasRefused;

    Sent(Errand errand, SuccessorLink by, boolean withholdsPushes) {
      this.errand = errand;
      this.by = by;
      this.withholdsPushes = withholdsPushes;
    }

    /** Were MULTI refused, the commands of a transaction would run one by one. */
    void begin() {
      if (errand.isTransaction) {
        by.connection().call(MULTI, this::opened, this::failedToOpen);
      } else {
        by.connection().send(this);
      }
    }

    private void opened(Reply reply) {
      if (reply instanceof Reply.Failure(String error)) {
        fail(ErrorCode.EXECABORT.message("Transaction discarded because of: " + error));
        end();
      } else if (by.connection().isUsable()) {
        by.connection().send(this);
      } else {
        failed(new ConnectionFailure.Lost(by.primary(), "it is stopping", /* sent= */ false));
      }
    }

    private void failedToOpen(ConnectionFailure failure) {
      failed(
          failure instanceof ConnectionFailure.Lost
              ? new ConnectionFailure.Lost(failure.node(), failure.reason(), /* sent= */ false)
              : failure);
    }

    @Override
    public byte[] request() {
      return errand.commands();
    }

    @Override
    public boolean replied(byte[] bytes, int offset, int length) {
      boolean marks = by.connection().has(Capability.SCRIPT_ERRORS);
      wasRefused |= (marks || !errand.runsScript) && Errand.isRefusal(bytes, offset, length);
      if (!errand.isLastReply()) {
        return false;
      }
      if (wasRefused && bytes[offset] == '-') {
        comeBack(Errand.idsIn(bytes, offset, length));
      } else if (!refused.isEmpty()) {
        // It has overtaken a command that is yet to run, and neither can be answered truly.
        client.close();
      } else {
        searchDeadline = Long.MAX_VALUE;
        pass(bytes, offset, length, marks && errand.runsScript);
      }
      end();
      return true;
    }

    @Override
    public void failed(ConnectionFailure failure) {
      if (closed) {
        return;
      }
      // Whatever came back before has to be answered first.
      refused.stream().filter(each -> !each.isMuted).forEach(_ -> tell(notRun("it does not lead")));
      refused.clear();
      boolean unknown = failure instanceof ConnectionFailure.Lost lost && lost.sent();
      // A later command could overtake this one, and a login that is refused stays so.
      dismissed |= unknown || failure instanceof ConnectionFailure.Rejected;
      if (!(errand.blocks && (leaving || inputEnded))) {
        fail(
            unknown
                ? ErrorCode.IOERR.message(
                    "The command was passed on to "
                        + by.primary()
                        + ", and may or may not have run: "
                        + failure.reason())
                : notRun(failure.reason()));
      }
      end();
    }

    private void comeBack(List<String> ids) {
      long now = node.environment.clock().millis();
      searchDeadline = Math.min(searchDeadline, now + MAX_SEARCH_MILLIS);
      if (errand.isTransaction) {
        loseWatches();
      }
      if (now < searchDeadline || !refused.isEmpty()) {
        refused.add(new Returned(errand.request, errand.isMuted, sentMillis, ids));
      } else {
        searchDeadline = Long.MAX_VALUE;
        fail(notRun("it does not lead"));
      }
    }

    private void pass(byte[] bytes, int offset, int length, boolean mayBeMarked) {
      String error =
          bytes[offset] == '-' ? new String(bytes, offset + 1, length - 3, ISO_8859_1) : "";
      boolean unmarks =
          mayBeMarked
              && error.startsWith(ScriptErrors.MARK)
              && !client.has(Capability.SCRIPT_ERRORS);
      int skipped = unmarks ? 1 + ScriptErrors.MARK.length() : 0;
      if (!errand.isMuted) {
        client
            .output()
            .tell(
                out -> {
                  out.raw(bytes, offset, Math.min(1, skipped));
                  out.raw(bytes, offset + skipped, length - skipped);
                });
      }
      watching |= errand.watches && error.isEmpty();
      if (errand.isTransaction) {
        watching = false;
        endTransaction();
        if (errand.selects >= 0 && bytes[offset] == '*' && bytes[offset + 1] != '-') {
          client.session().select(errand.selects);
          by.forgetDatabase();
        }
      }
    }

    private void fail(String error) {
      if (!errand.isMuted) {
        tell(error);
      }
      if (errand.isTransaction) {
        endTransaction();
      }
    }

    private void tell(String error) {
      node.stats.countError(error);
      client.output().tell(out -> out.error(error));
    }

    private String notRun(String cause) {
      return ErrorCode.MASTERDOWN.message(
          "The command has not run. This node has handed over, and cannot pass it on to "
              + by.primary()
              + ": "
              + cause);
    }

    private void endTransaction() {
      client.endTransaction();
      client.answered();
    }

    private void end() {
      inFlight--;
      keptBytes -= errand.commands().length;
      alone = null;
      if (withholdsPushes) {
        client.output().releasePushes();
      }
      client.output().flushSoon();
      goOn();
    }
  }
}
