package io.baton.proxy.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.protocol.resp.ErrorCode;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.RespWriter;
import io.baton.proxy.backend.ConnectionProfile;
import io.baton.proxy.backend.Queries;
import io.baton.proxy.session.ReplyQueue.Recipient;
import io.baton.remote.Connection;
import io.baton.remote.ConnectionFailure;
import io.baton.remote.Exchange;
import io.baton.remote.KnownError;
import io.baton.remote.Redirect;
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

  /** Why it was last rejected, and where that error points, if anywhere. */
  Reply.Failure lastError = SLOT_NOT_SERVED;

  @Nullable Redirect redirect;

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

  Connection connectionTo(Endpoint target, ConnectionProfile profile) {
    return dispatcher.backend().shared().to(target, profile);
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
    if (askedTo == null) {
      return commands();
    }
    framesToSkip++;
    byte[] commands = commands();
    return ByteBuffer.allocate(ASKING.length + commands.length).put(ASKING).put(commands).array();
  }

  @Override
  public final boolean replied(byte[] bytes, int offset, int length) {
    if (bytes[offset] == '-' && !rejected) {
      lastError =
          KnownError.causeOfAbort(
              new Reply.Failure(new String(bytes, offset + 1, length - 1, UTF_8).strip()));
      rejected = isRejection(lastError);
    }
    if (framesToSkip-- > 0) {
      return false;
    }
    if (rejected && bytes[offset] == '-') {
      retry(lastError);
    } else {
      dispatcher.ended(this);
      recipient.take(bytes, offset, length);
    }
    return true;
  }

  @Override
  public final void failed(ConnectionFailure failure) {
    switch (failure) {
      case ConnectionFailure.Rejected _ when onReplica -> retry(Queries.errorFor(failure));
      case ConnectionFailure.Rejected refusal -> fail(refusal.reason());
      case ConnectionFailure.Lost lost when lost.sent() && effect == Effect.WRITE -> {
        fail(
            ErrorCode.IOERR.message(
                "The command may or may not have run, since the proxy lost %s: %s"
                    .formatted(lost.node(), lost.reason())));
        var _ = dispatcher.backend().topology().refresh();
      }
      case ConnectionFailure.Lost _ -> {
        // Forgetting the lost node keeps the dispatcher from asking it for the routes.
        node = onReplica ? node : null;
        retry(Queries.errorFor(failure));
      }
    }
  }

  /** Whether the node refused the command before running any of it, for a cause that may pass. */
  static boolean isRejection(Reply.Failure error) {
    return switch (error.code()) {
      case MOVED, ASK, REDIRECT, TRYAGAIN, CLUSTERDOWN, LOADING, MASTERDOWN ->
          !KnownError.isFromScript(error);
      // A replica refuses a script's first write, so the script has changed nothing.
      case READONLY -> true;
      default -> KnownError.UNBLOCKED_BY_DEMOTION.matches(error);
    };
  }

  private void fail(String error) {
    dispatcher.ended(this);
    recipient.fail(error);
  }
}
