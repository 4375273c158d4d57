package io.baton.remote;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.protocol.peer.Capability;
import io.baton.protocol.resp.ErrorCode;
import io.baton.protocol.resp.FrameScanner;
import io.baton.protocol.resp.InputBuffer;
import io.baton.protocol.resp.ProtocolException;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.ReplyParser;
import io.baton.runtime.Dialer;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import io.baton.runtime.Scheduler;
import java.util.ArrayDeque;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * A pipelined connection to a node, for use on its scheduler's thread.
 *
 * <p>Replies are matched with requests in order, and are not parsed or copied unless they arrive in
 * pieces. No request is written until the node has accepted the handshake, since it could otherwise
 * run as another user or in another database. The owner limits how many requests are outstanding,
 * and how long they may take: see {@link #timePassed} and {@link #abort}.
 */
public final class Connection {
  private static final int RETAINED_BYTES = 64 * 1024;
  private static final int MAX_REPLY_BYTES = 1 << 30;
  private static final String RESP_TYPES = "+-:$*_,#(=!~%>|";
  private static final String NOT_RESP = "it does not speak RESP";
  private static final byte[] TOO_LARGE =
      "-ERR the command has run, but its reply does not fit in memory\r\n".getBytes(US_ASCII);

  /** Hears what is no request's reply. */
  public interface Listener {
    Listener NONE = new Listener() {};

    /** A RESP3 push message, whose bytes are lent for the call. */
    default void pushed(byte[] bytes, int offset, int length) {}

    /** The connection has ended. Its outstanding requests fail right after this. */
    default void failed(ConnectionFailure failure) {}
  }

  private final Scheduler scheduler;
  private final Endpoint node;
  private final Listener listener;
  private final ReplyMemory memory;
  private final Link link;
  private final List<Handshake.Step> handshake;
  private final Set<Capability> granted = EnumSet.noneOf(Capability.class);
  private final ArrayDeque<Exchange> outstanding = new ArrayDeque<>();
  private final FrameScanner frames = new FrameScanner();
  private final InputBuffer partial = new InputBuffer(RETAINED_BYTES);
  private final Runnable flush = this::flush;
  private int handshakeRepliesOwed;
  private long heldBytes;
  private boolean passingOver;
  private boolean flushScheduled;
  private boolean closed;
  private boolean outputEnded;
  private long silentMillis;

  /** Starts connecting. Requests may be sent at once. */
  public Connection(
      Dialer dialer, Scheduler scheduler, Endpoint node, Handshake handshake, Listener listener) {
    this(dialer, scheduler, node, handshake, listener, ReplyMemory.UNLIMITED);
  }

  public Connection(
      Dialer dialer,
      Scheduler scheduler,
      Endpoint node,
      Handshake handshake,
      Listener listener,
      ReplyMemory memory) {
    this.memory = memory;
    this.scheduler = scheduler;
    this.node = node;
    this.listener = listener;
    this.handshake = handshake.steps();
    this.handshakeRepliesOwed = handshake.steps().size();
    this.link = dialer.dial(node, new Input());
    handshake.steps().forEach(step -> link.send(step.request()));
  }

  public Endpoint node() {
    return node;
  }

  /** The node's address as the link has it, once that is established. */
  public Endpoint remote() {
    return link.remote();
  }

  public boolean isClosed() {
    return closed;
  }

  /** Whether no request awaits a reply. */
  public boolean isIdle() {
    return outstanding.isEmpty();
  }

  /** Whether the node has accepted the handshake, if there is one. */
  public boolean isReady() {
    return handshakeRepliesOwed == 0;
  }

  /** Whether the node has granted this in the handshake. */
  public boolean has(Capability capability) {
    return granted.contains(capability);
  }

  /** Whether further requests may be sent. */
  public boolean isUsable() {
    return !closed && !outputEnded;
  }

  /** Tells the node that no request follows those queued. It answers all that do not block. */
  public void endOutput() {
    if (isUsable() && isReady()) {
      link.endOutput();
    }
    outputEnded = true;
  }

  /** Queues a request. All that are queued in one turn of the loop leave together at its end. */
  public void send(Exchange exchange) {
    if (enqueue(exchange)) {
      flushAtEndOfTurn();
    }
  }

  /** Sends one command at once, and parses its reply, which may be an error. */
  public void call(byte[] request, Consumer<Reply> onReply, Consumer<ConnectionFailure> onFailure) {
    if (enqueue(new ParsedExchange(request, onReply, onFailure))) {
      link.flush();
    }
  }

  /** Aborts the connection once the node has owed a reply, and sent nothing, beyond the limit. */
  public void timePassed(long millis, long limitMillis) {
    silentMillis = outstanding.isEmpty() ? 0 : silentMillis + millis;
    if (silentMillis > limitMillis) {
      abort("it did not answer for " + limitMillis + " ms");
    }
  }

  /** Closes the connection, and fails its outstanding requests. */
  public void abort(String reason) {
    fail(new ConnectionFailure.Lost(node, reason, isReady()));
  }

  /** Closes the connection. Neither its outstanding requests nor its listener hear any more. */
  public void close() {
    closed = true;
    outstanding.clear();
    releaseMemory();
    link.close();
  }

  /** Gives up the link of an idle connection. The caller must hand it over, or close it. */
  public Link detach() {
    if (closed || !isIdle() || !isReady()) {
      throw new IllegalStateException("the connection to " + node + " is closed or in use");
    }
    closed = true;
    return link;
  }

  /** Says whether the request was written, and so needs a flush. */
  private boolean enqueue(Exchange exchange) {
    if (closed) {
      var failure = new ConnectionFailure.Lost(node, "the connection is closed", false);
      scheduler.endOfTurn(() -> exchange.failed(failure));
      return false;
    }
    outstanding.add(exchange);
    if (isReady()) {
      write(exchange);
    }
    return isReady();
  }

  private void write(Exchange exchange) {
    byte[] request = exchange.request();
    link.write(request, 0, request.length);
  }

  private void flushAtEndOfTurn() {
    if (!flushScheduled) {
      flushScheduled = true;
      scheduler.endOfTurn(flush);
    }
  }

  private void flush() {
    flushScheduled = false;
    link.flush();
  }

  private void fail(ConnectionFailure failure) {
    if (!closed) {
      List<Exchange> unanswered = List.copyOf(outstanding);
      close();
      listener.failed(failure);
      unanswered.forEach(exchange -> exchange.failed(failure));
    }
  }

  private void deliver(byte[] bytes, int offset, int length) {
    if (frames.isPush()) {
      listener.pushed(bytes, offset, length);
    } else if (!isReady()) {
      try {
        handshakeReplied(ReplyParser.parseFrame(bytes, offset, length));
      } catch (ProtocolException e) {
        abort(NOT_RESP);
      }
    } else {
      Exchange first = outstanding.poll();
      if (first == null) {
        abort("it sent a reply that nobody asked for");
      } else if (!first.replied(bytes, offset, length) && !closed) {
        outstanding.addFirst(first);
      }
    }
  }

  /** A server that will not take a client says so in place of its first reply, whatever it is. */
  private void handshakeReplied(Reply reply) {
    if (reply instanceof Reply.Failure error
        && (handshake.get(handshake.size() - handshakeRepliesOwed).required()
            || error.code() == ErrorCode.DENIED
            || KnownError.TOO_MANY_CLIENTS.matches(error))) {
      fail(new ConnectionFailure.Rejected(node, error));
      return;
    }
    if (reply instanceof Reply.Status(String text)) {
      granted.addAll(Capability.among(List.of(text.split(" ", -1))));
    }
    if (--handshakeRepliesOwed == 0) {
      outstanding.forEach(this::write);
      flushAtEndOfTurn();
      if (outputEnded) {
        link.endOutput();
      }
    }
  }

  private void keepPartial(byte[] bytes, int offset, int length) {
    if (passingOver) {
      return;
    }
    if (partial.isEmpty() && RESP_TYPES.indexOf(bytes[offset]) < 0) {
      abort(NOT_RESP);
    } else if (partial.size() > MAX_REPLY_BYTES - length) {
      abort("its reply is longer than " + MAX_REPLY_BYTES + " bytes");
    } else if (memory.grow(heldBytes, length)) {
      heldBytes += length;
      partial.append(bytes, offset, length);
    } else if (frames.isPush()) {
      abort("its message does not fit in memory");
    } else {
      passingOver = true;
      dropPartial();
    }
  }

  private void dropPartial() {
    partial.consumeTo(partial.end());
    releaseMemory();
  }

  private void releaseMemory() {
    memory.release(heldBytes);
    heldBytes = 0;
  }

  private final class Input implements Link.Listener {
    @Override
    public void received(byte[] bytes, int offset, int length) {
      silentMillis = 0;
      int end = offset + length;
      for (int at = offset; at < end && !closed; ) {
        int next = frames.scan(bytes, at, end);
        if (next == FrameScanner.INCOMPLETE) {
          keepPartial(bytes, at, end - at);
          return;
        }
        if (passingOver) {
          passingOver = false;
          deliver(TOO_LARGE, 0, TOO_LARGE.length);
        } else if (partial.isEmpty()) {
          deliver(bytes, at, next - at);
        } else {
          partial.append(bytes, at, next - at);
          deliver(partial.array(), partial.start(), partial.size());
          dropPartial();
        }
        at = next;
      }
    }

    @Override
    public void closed(String reason) {
      abort(reason);
    }
  }

  private final class ParsedExchange implements Exchange {
    private final byte[] request;
    private final Consumer<Reply> onReply;
    private final Consumer<ConnectionFailure> onFailure;

    ParsedExchange(byte[] request, Consumer<Reply> onReply, Consumer<ConnectionFailure> onFailure) {
      this.request = request;
      this.onReply = onReply;
      this.onFailure = onFailure;
    }

    @Override
    public byte[] request() {
      return request;
    }

    @Override
    public boolean replied(byte[] bytes, int offset, int length) {
      Reply reply;
      try {
        reply = ReplyParser.parseFrame(bytes, offset, length);
      } catch (ProtocolException e) {
        outstanding.addFirst(this);
        abort(NOT_RESP);
        return true;
      }
      onReply.accept(reply);
      return true;
    }

    @Override
    public void failed(ConnectionFailure failure) {
      onFailure.accept(failure);
    }
  }
}
