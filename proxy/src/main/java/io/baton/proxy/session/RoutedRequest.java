package io.baton.proxy.session;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.baton.protocol.ScriptErrors;
import io.baton.protocol.peer.Capability;
import io.baton.protocol.resp.ErrorCode;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.RespWriter;
import io.baton.proxy.backend.Queries;
import io.baton.proxy.backend.Tenures;
import io.baton.proxy.session.ReplyQueue.Recipient;
import io.baton.remote.Connection;
import io.baton.remote.ConnectionFailure;
import io.baton.remote.Exchange;
import io.baton.remote.KnownError;
import io.baton.remote.Redirect;
import io.baton.remote.topology.SlotMap;
import io.baton.runtime.Endpoint;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * One request on its way to whichever node serves its slot. It is sent again only if it surely did
 * not run, or is a read.
 */
class RoutedRequest implements Exchange {
  static final Reply.Failure SLOT_NOT_SERVED = ErrorCode.CLUSTERDOWN.reply("Hash slot not served");

  private static final byte[] ASKING = RespWriter.encode("ASKING");

  /** A read is given up once it has broken this many connections of its client's own. */
  private static final int MAX_BREAKS = 2;

  /** What a request does, which decides where it may go and how often. */
  enum Effect {
    READ,
    /** A read that only the primary can answer. */
    READ_OF_PRIMARY,
    WRITE;

    Effect onPrimary() {
      return this == READ ? READ_OF_PRIMARY : this;
    }
  }

  final Recipient recipient;
  private final Dispatcher dispatcher;
  private final byte[] request;
  private final int preludeReplies;
  int slot;
  Effect effect;

  /** Its place among its client's requests, and when it is given up. */
  long serial;

  long deadlineMillis;

  @Nullable Endpoint node;
  @Nullable Endpoint askedTo;
  boolean onReplica;

  /** Whether it is a script, whose own error may read like a node's. */
  boolean runsScript;

  /** The CLIENT CACHING that goes before it, if any. */
  byte @Nullable [] caching;

  /** Of the primary that a write was last sent to. */
  Tenures.@Nullable Tenure tenure;

  /** Why it was last rejected, and where that error points, if anywhere. */
  Reply.Failure lastError = SLOT_NOT_SERVED;

  @Nullable Redirect redirect;

  private @Nullable Connection connection;
  private int breaks;
  private int framesToSkip;
  private boolean rejected;

  RoutedRequest(
      Dispatcher dispatcher, byte[] request, int slot, Effect effect, Recipient recipient) {
    this(dispatcher, request, 0, slot, effect, recipient);
  }

  /** For several commands, of which only the last one's reply counts. */
  RoutedRequest(
      Dispatcher dispatcher,
      byte[] request,
      int preludeReplies,
      int slot,
      Effect effect,
      Recipient recipient) {
    this.dispatcher = dispatcher;
    this.request = request;
    this.preludeReplies = preludeReplies;
    this.slot = slot;
    this.effect = effect;
    this.recipient = recipient;
  }

  final int size() {
    return request.length;
  }

  /** The commands as they are to be sent now. */
  byte[] commands() {
    return request;
  }

  Connection connectionTo(Endpoint target) {
    return dispatcher.connectionTo(target);
  }

  final void sendOn(Connection chosen) {
    connection = chosen;
    chosen.send(this);
  }

  /** Ends it, since a node has refused the profile of a new connection. */
  void refused(Reply.Failure error) {
    fail(error.message());
    if (error.code() == ErrorCode.WRONGPASS) {
      dispatcher.client().loggedOut();
    }
  }

  /** The connection has broken after it may have left. */
  void lost(ConnectionFailure.Lost lost) {
    if (effect == Effect.WRITE) {
      noteWrite();
      fail(
          ErrorCode.IOERR.message(
              "The command may or may not have run, since the proxy lost %s: %s"
                  .formatted(lost.node(), lost.reason())));
      var _ = dispatcher.backend().topology().refresh();
    } else if (!onReplica
        && dispatcher.quarantine(lost.node(), requireNonNull(connection))
        && ++breaks == MAX_BREAKS) {
      fail(
          ErrorCode.IOERR.message(
              "%s keeps closing the connection in place of a reply, which may exceed its client-output-buffer-limit: %s"
                  .formatted(lost.node(), lost.reason())));
    } else {
      retryElsewhere(lost);
    }
  }

  /** Whether it may be sent now. If not, it is tried again after a pause. */
  boolean maySend() {
    return true;
  }

  /** Sends it again later, since it did not run. */
  void retry(Reply.Failure error) {
    lastError = error;
    redirect = node == null ? null : Redirect.of(error, node).orElse(null);
    // Valkey may find a key in a malformed command in which the proxy found none.
    if (redirect instanceof Redirect.Moved moved) {
      slot = moved.slot();
    }
    dispatcher.park(this);
  }

  @Override
  public final byte[] request() {
    rejected = false;
    framesToSkip = preludeReplies;
    byte[] commands = commands();
    if (askedTo != null) {
      commands = after(ASKING, commands);
    }
    return caching == null ? commands : after(caching, commands);
  }

  @Override
  public final boolean replied(byte[] bytes, int offset, int length) {
    if (bytes[offset] == '-' && !rejected) {
      var error = new Reply.Failure(new String(bytes, offset + 1, length - 1, UTF_8).strip());
      lastError = runsScript ? error : KnownError.causeOfAbort(error);
      rejected =
          isRejection(lastError) && (!runsScript || marksScriptErrors() || isServersOwn(lastError));
    }
    if (framesToSkip-- > 0) {
      return false;
    }
    if (rejected && bytes[offset] == '-') {
      retry(lastError);
      return true;
    }
    noteWrite();
    dispatcher.sawReply(length);
    dispatcher.ended(this);
    if (runsScript
        && bytes[offset] == '-'
        && marksScriptErrors()
        && lastError.message().startsWith(ScriptErrors.MARK)) {
      recipient.fail(lastError.message().substring(ScriptErrors.MARK.length()));
    } else {
      recipient.take(bytes, offset, length);
    }
    ClientTracking tracking = dispatcher.tracking();
    if (askedTo != null && caching != null && tracking != null) {
      // ASKING has used up the CLIENT CACHING.
      tracking.invalidateAll();
    }
    return true;
  }

  @Override
  public final void failed(ConnectionFailure failure) {
    switch (failure) {
      case ConnectionFailure.Rejected _ when onReplica -> retry(Queries.errorFor(failure));
      case ConnectionFailure.Rejected refusal -> refused(refusal.error());
      case ConnectionFailure.Lost lost when lost.sent() -> lost(lost);
      case ConnectionFailure.Lost lost -> retryElsewhere(lost);
    }
  }

  /** Whether the node refused the command before running any of it, for a cause that may pass. */
  static boolean isRejection(Reply.Failure error) {
    return switch (error.code()) {
      case MOVED, ASK, REDIRECT, TRYAGAIN, CLUSTERDOWN, LOADING, MASTERDOWN, READONLY -> true;

      default -> KnownError.UNBLOCKED_BY_DEMOTION.matches(error);
    };
  }

  private boolean marksScriptErrors() {
    return requireNonNull(connection).has(Capability.SCRIPT_ERRORS);
  }

  /** For a node that marks nothing: a redirect counts only if it makes sense for this request. */
  private boolean isServersOwn(Reply.Failure error) {
    Endpoint from = requireNonNull(node);
    SlotMap routes = dispatcher.backend().routes();
    return switch (Redirect.of(error, from).orElse(null)) {
      case null -> KnownError.isServersRefusal(error);
      case Redirect.Moved moved ->
          routes.isClustered() && moved.slot() == slot && !moved.target().equals(from);
      case Redirect.Ask ask ->
          ask.slot() == slot && !ask.target().equals(from) && routes.nodes().contains(ask.target());
      case Redirect.ToPrimary redirect -> !routes.isClustered() && !redirect.target().equals(from);
    };
  }

  private byte[] after(byte[] prelude, byte[] commands) {
    framesToSkip++;
    return ByteBuffer.allocate(prelude.length + commands.length).put(prelude).put(commands).array();
  }

  private void noteWrite() {
    if (tenure != null) {
      dispatcher.writes().add(tenure);
    }
  }

  /** Forgetting the lost node keeps the dispatcher from asking it for the routes. */
  private void retryElsewhere(ConnectionFailure.Lost lost) {
    node = onReplica ? node : null;
    retry(Queries.errorFor(lost));
  }

  final void fail(String error) {
    dispatcher.ended(this);
    recipient.fail(error);
  }
}
