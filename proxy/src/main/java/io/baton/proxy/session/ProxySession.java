package io.baton.proxy.session;

import io.baton.net.EventLoop;
import io.baton.protocol.command.CommandErrors;
import io.baton.protocol.command.KeyPositions;
import io.baton.protocol.resp.InputBuffer;
import io.baton.protocol.resp.ProtocolException;
import io.baton.protocol.resp.Request;
import io.baton.protocol.resp.RequestParser;
import io.baton.proxy.backend.ConnectionProfile;
import io.baton.proxy.memory.BufferBudget;
import io.baton.proxy.session.CommandBinding.Ordering;
import io.baton.proxy.session.ReplyQueue.Recipient;
import io.baton.runtime.Link;
import org.jspecify.annotations.Nullable;

/** One client's connection. It reads requests, and starts each as soon as their order allows. */
public final class ProxySession implements Link.Listener {
  private static final int MAX_ARGUMENT_BYTES = 512 << 20;
  private static final int MAX_REQUEST_BYTES = 1 << 30;
  private static final int MAX_OWED_REPLIES = 1024;

  /** With this much unread by the client, or unstarted by the proxy, the other side has to wait. */
  private static final int MAX_BACKLOG_BYTES = 256 * 1024;

  private final ProxySessions owner;
  private final Link link;
  private final ReplyQueue replies;
  private final Dispatcher dispatcher;
  private final Identity identity;
  private final BufferBudget.Share.Account account;
  private final RequestParser parser = RequestParser.forClient(MAX_ARGUMENT_BYTES);
  private final InputBuffer input = new InputBuffer(0);
  private final Runnable proceed = this::proceed;
  private @Nullable ProxyTransaction transaction;
  private @Nullable ProxySubscriptions subscriptions;
  private @Nullable PrivateConnection blockingConnection;
  private boolean proceedScheduled;
  private boolean stalled;
  private boolean alone;
  private boolean reading = true;
  private boolean ending;
  private boolean draining;
  private boolean closed;

  /** What a client has said about itself, and what it is called. */
  static final class Identity {
    final long id;
    String name = "";

    Identity(long id) {
      this.id = id;
    }
  }

  ProxySession(ProxySessions owner, Link link, long id) {
    this.owner = owner;
    this.link = link;
    this.replies = new ReplyQueue(link, this::wake);
    this.dispatcher = new Dispatcher(owner.backend(), this::wake);
    this.identity = new Identity(id);
    this.account = owner.backend().memory().open(this::bufferedBytes, this::evict);
  }

  @Override
  public void received(byte[] bytes, int offset, int length) {
    if (input.isEmpty()) {
      int rest = startRequests(bytes, offset, offset + length);
      input.append(bytes, rest, offset + length - rest);
    } else if (input.size() > MAX_REQUEST_BYTES - length) {
      endWith("ERR Protocol error: a request may have " + MAX_REQUEST_BYTES + " bytes");
    } else {
      input.append(bytes, offset, length);
    }
    if (!input.isEmpty()) {
      wake();
    }
  }

  @Override
  public void drained() {
    wake();
  }

  @Override
  public void closed(String reason) {
    close();
  }

  Dispatcher dispatcher() {
    return dispatcher;
  }

  ReplyQueue replies() {
    return replies;
  }

  Identity identity() {
    return identity;
  }

  KeyPositions keyPositions() {
    return owner.keyPositions();
  }

  ProxyTransaction transaction() {
    if (transaction == null) {
      transaction = new ProxyTransaction(this);
    }
    return transaction;
  }

  ProxySubscriptions subscriptions() {
    if (subscriptions == null) {
      subscriptions = new ProxySubscriptions(this);
    }
    return subscriptions;
  }

  PrivateConnection blockingConnection() {
    if (blockingConnection == null) {
      blockingConnection = new PrivateConnection(dispatcher.backend(), /* mayBlock= */ true);
    }
    return blockingConnection;
  }

  void changeProfile(ConnectionProfile profile) {
    dispatcher.setProfile(profile);
    if (transaction != null) {
      transaction.profileChanged(profile);
    }
  }

  /** During WATCH or MULTI, reads go to the primary, where the keys are watched. */
  boolean mayReadReplicas() {
    return dispatcher.backend().replicaSelector().areUsed()
        && (transaction == null || !transaction.isOpen());
  }

  /** RESP2 cannot tell messages from replies, so a subscriber may do little else. */
  boolean isResp2Subscriber() {
    return subscriptions != null && !subscriptions.isEmpty() && !dispatcher.profile().resp3();
  }

  /** Drops its transaction, subscriptions and private connections. */
  void leaveAllModes() {
    if (transaction != null) {
      transaction.close();
    }
    if (subscriptions != null) {
      subscriptions.close();
      subscriptions = null;
    }
    if (blockingConnection != null) {
      blockingConnection.close();
    }
  }

  /** Takes no further request, and closes after the replies that are owed. */
  void endAfterReplies() {
    ending = true;
    wake();
  }

  /** Closes as soon as no request, reply or transaction is unfinished. */
  void drain() {
    draining = true;
    wake();
  }

  void close() {
    if (!closed) {
      closed = true;
      account.close();
      dispatcher.close();
      leaveAllModes();
      link.close();
      owner.ended(this);
    }
  }

  private long bufferedBytes() {
    return input.size()
        + replies.bytes()
        + dispatcher.bytesUnderWay()
        + (transaction == null ? 0 : transaction.queuedBytes())
        + (subscriptions == null ? 0 : subscriptions.bytes());
  }

  private void evict() {
    owner.log().warn("Closing the connection with {}: the proxy is out of memory", link.remote());
    link.abort();
    input.consumeTo(input.end());
    close();
  }

  private void wake() {
    if (!proceedScheduled && !closed) {
      proceedScheduled = true;
      dispatcher.backend().loop().endOfTurn(proceed);
    }
  }

  private void proceed() {
    proceedScheduled = false;
    link.flush();
    if (replies.bytes() > owner.maxOutputBytes(subscriptions != null)) {
      owner.log().warn("Closing the connection with {}: it left too much unread", link.remote());
      close();
    }
    if (closed) {
      return;
    }
    input.consumeTo(startRequests(input.array(), input.start(), input.end()));
    account.recount();
    boolean finished =
        ending || (draining && input.isEmpty() && (transaction == null || !transaction.isOpen()));
    if (finished && replies.owed() == 0) {
      close();
    } else {
      // A draining client that keeps sending would never come to an end.
      boolean pauses = finished || (stalled && (draining || input.size() > MAX_BACKLOG_BYTES));
      if (reading == pauses) {
        reading = !pauses;
        EventLoop.setReading(link, reading);
      }
    }
  }

  /** Returns where the first request begins that is incomplete, or has to wait. */
  private int startRequests(byte[] bytes, int from, int to) {
    Request request = owner.request();
    int at = from;
    stalled = false;
    try {
      while (!ending && !stalled) {
        int next = parser.parse(bytes, at, to, request);
        if (next == RequestParser.INCOMPLETE) {
          break;
        }
        stalled = request.count() > 0 && !start(request);
        at = stalled ? at : next;
      }
    } catch (ProtocolException e) {
      endWith("ERR Protocol error: " + e.getMessage());
    }
    request.clear();
    return ending ? to : at;
  }

  private boolean start(Request request) {
    alone &= replies.owed() > 0;
    if (alone || replies.owed() >= MAX_OWED_REPLIES || replies.bytes() > MAX_BACKLOG_BYTES) {
      return false;
    }
    Recipient recipient = null;
    try {
      CommandBinding command = owner.commands().find(request);
      boolean queued = transaction != null && transaction.queues(command.spec());
      if (!queued && !mayStart(command)) {
        return false;
      }
      recipient = replies.reserve();
      run(new ProxyCall(this, command, request, recipient), command, queued);
    } catch (CommandRefusal refusal) {
      refuse(request, refusal.error(), recipient == null ? replies.reserve() : recipient);
    }
    return true;
  }

  private boolean mayStart(CommandBinding command) {
    return switch (command.ordering()) {
      case PIPELINED ->
          dispatcher.admits(mayReadReplicas() ? command.effect() : RoutedRequest.Effect.WRITE);
      case LOCAL -> true;
      case ALONE -> replies.owed() == 0;
    };
  }

  private void run(ProxyCall call, CommandBinding command, boolean queued) {
    if (isResp2Subscriber()) {
      CommandRefusal.unlessNull(CommandErrors.forSubscriber(command.spec()));
    }
    if (command.ordering() != Ordering.LOCAL && dispatcher.backend().routes().shards().isEmpty()) {
      throw new CommandRefusal(
          "CLUSTERDOWN The proxy has not reached a node yet; its last try was "
              + dispatcher.backend().topology().lastError());
    }
    if (queued) {
      transaction().queue(call);
    } else {
      alone = command.ordering() == Ordering.ALONE;
      command.handler().accept(call);
    }
  }

  private void refuse(Request request, String error, Recipient recipient) {
    // A web page can make a browser send HTTP to this port, with commands in its body.
    if (request.is(0, "POST") || request.is(0, "Host:")) {
      endAfterReplies();
    }
    recipient.fail(transaction().onRefusal(request, error));
  }

  private void endWith(String error) {
    replies.reserve().fail(error);
    endAfterReplies();
  }
}
