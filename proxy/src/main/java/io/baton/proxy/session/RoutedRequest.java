package io.baton.proxy.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.protocol.KeySlot;
import io.baton.protocol.resp.RespWriter;
import io.baton.proxy.backend.ConnectionProfile;
import io.baton.proxy.backend.Upstream;
import io.baton.proxy.session.ReplyQueue.Recipient;
import io.baton.runtime.Endpoint;
import java.nio.ByteBuffer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One request on its way to whichever node serves its slot. It is sent again only if it surely did
 * not run, or is a read.
 */
class RoutedRequest implements Upstream.Waiter {
  private static final byte[] ASKING = RespWriter.encode("ASKING");

  /** The errors with which a node turns a command away before running any of it. */
  private static final Pattern TURNED_AWAY =
      Pattern.compile(
          "(MOVED|ASK|REDIRECT|TRYAGAIN|CLUSTERDOWN|LOADING|MASTERDOWN)(?!.* script).*|READONLY"
              + " .*|UNBLOCKED .*state changed.*");

  private static final Pattern MOVED = Pattern.compile("MOVED (\\d{1,5}) .*");
  private static final String ABORTED = "EXECABORT Transaction discarded because of: ";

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

  /** Why it was last turned away. */
  String lastError = "";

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

  Upstream upstreamTo(Endpoint target, ConnectionProfile profile) {
    return dispatcher.backend().shared().to(target, profile);
  }

  /** Whether it may be sent now. If not, it is tried again after a pause. */
  boolean mayLeave() {
    return true;
  }

  /** It did not run. */
  void retry(String error) {
    lastError = error;
    // Valkey may find a key in a malformed command in which the proxy found none.
    Matcher moved = MOVED.matcher(error);
    slot = moved.matches() ? Integer.parseInt(moved.group(1)) % KeySlot.COUNT : slot;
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
      String error = new String(bytes, offset + 1, length - 1, UTF_8).strip().replace(ABORTED, "");
      rejected = TURNED_AWAY.matcher(error).matches();
      lastError = error;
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
  public final void refused(String error) {
    if (onReplica) {
      retry(error);
    } else {
      fail(error);
    }
  }

  @Override
  public final void broke(boolean sent, String cause) {
    if (sent && effect == Effect.WRITE) {
      fail("IOERR The command may or may not have run, since the proxy lost " + cause);
      var _ = dispatcher.backend().topology().refresh();
    } else {
      // The node that broke is the last that should be asked for the routes.
      node = onReplica ? node : null;
      retry("CLUSTERDOWN The proxy cannot reach " + cause);
    }
  }

  private void fail(String error) {
    dispatcher.ended(this);
    recipient.fail(error);
  }
}
