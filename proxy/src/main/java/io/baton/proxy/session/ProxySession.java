package io.baton.proxy.session;

import io.baton.protocol.command.CommandErrors;
import io.baton.protocol.command.CommandSpec;
import io.baton.protocol.command.KeyPositions;
import io.baton.protocol.peer.Maintenance;
import io.baton.protocol.resp.InputBuffer;
import io.baton.protocol.resp.ProtocolException;
import io.baton.protocol.resp.Request;
import io.baton.protocol.resp.RequestParser;
import io.baton.protocol.resp.RespWriter;
import io.baton.proxy.backend.ConnectionProfile;
import io.baton.proxy.backend.Frames;
import io.baton.proxy.memory.BufferBudget;
import io.baton.proxy.session.CommandBinding.Ordering;
import io.baton.proxy.session.ReplyQueue.Recipient;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One client's connection. It reads requests, and starts each as soon as their order allows. */
public final class ProxySession implements Link.Listener, Dispatcher.Client {
  private static final int MAX_ARGUMENT_BYTES = 512 << 20;
  private static final int MAX_REQUEST_BYTES = 1 << 30;
  private static final int MAX_OWED_REPLIES = 1024;

  /** With this much unread by the client, its requests wait. With this much unstarted, it does. */
  private static final int MAX_BACKLOG_BYTES = 256 * 1024;

  private final ProxySessions owner;
  private final Link link;
  private final ReplyQueue replies;
  private final Dispatcher dispatcher;
  private final Identity identity;
  private final ProxyLogin login;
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
  private boolean inputEnded;
  private boolean toldToMove;
  private boolean draining;
  private boolean closed;

  /** What a client has said about itself, and when it was last heard of. */
  static final class Identity {
    final long id;
    final long openedMillis;
    String name = "";
    String libraryName = "";
    String libraryVersion = "";
    Maintenance.Wish maintenance = Maintenance.Wish.NOTHING;
    boolean wantsDebugger;
    @Nullable CommandSpec lastCommand;
    long activeMillis;

    Identity(long id, long nowMillis) {
      this.id = id;
      this.openedMillis = nowMillis;
      this.activeMillis = nowMillis;
    }
  }

  ProxySession(ProxySessions owner, Link link, long id) {
    this.owner = owner;
    this.link = link;
    this.replies = new ReplyQueue(link, this::wake);
    this.dispatcher = new Dispatcher(owner.backend(), this);
    this.identity = new Identity(id, owner.backend().roughMillis());
    this.account = owner.backend().memory().open(this::bufferedBytes, this::evict);
    this.login = new ProxyLogin(this, owner.probe(), owner.backend());
    login.begin();
  }

  @Override
  public void received(byte[] bytes, int offset, int length) {
    if (input.isEmpty()) {
      int rest = startRequests(bytes, offset, offset + length);
      input.append(bytes, rest, offset + length - rest);
    } else if (input.size() > MAX_REQUEST_BYTES - length) {
      endWith("ERR Protocol error: unprocessed input may have " + MAX_REQUEST_BYTES + " bytes");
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
  public boolean inputEnded() {
    inputEnded = true;
    if (blockingConnection != null) {
      blockingConnection.endOutput();
    }
    wake();
    return true;
  }

  @Override
  public void closed(String reason) {
    close();
  }

  /** As when its user is deleted on a node. It can log in again on a new connection. */
  @Override
  public void loggedOut() {
    endAfterReplies();
  }

  @Override
  public void wake() {
    if (!proceedScheduled && !closed) {
      proceedScheduled = true;
      dispatcher.backend().scheduler().endOfTurn(proceed);
    }
  }

  ProxySessions owner() {
    return owner;
  }

  Link link() {
    return link;
  }

  ProxyLogin login() {
    return login;
  }

  boolean isClosed() {
    return closed;
  }

  /** A client that has left looks the same as one that still reads, so neither may block. */
  boolean hasStoppedSending() {
    return inputEnded || closed;
  }

  boolean isBlocked() {
    return alone
        && replies.owed() > 0
        && ((identity.lastCommand != null && identity.lastCommand.name().equals("wait"))
            || (blockingConnection != null && blockingConnection.isBusy()));
  }

  /** -1 outside MULTI. */
  int queuedCount() {
    return transaction == null ? -1 : transaction.queuedCount();
  }

  List<Topic> topics() {
    return subscriptions == null ? List.of() : subscriptions.topics();
  }

  int inputBytes() {
    return input.size();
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
    ClientTracking tracking = dispatcher.tracking();
    if (tracking != null) {
      tracking.reconnect();
    }
    if (transaction != null) {
      transaction.profileChanged(profile);
    }
  }

  /** Keys are watched and tracked on the primary. */
  boolean mayReadReplicas() {
    return dispatcher.backend().replicaSelector().areUsed()
        && dispatcher.tracking() == null
        && (transaction == null || !transaction.isOpen());
  }

  /** RESP2 cannot tell messages from replies, so a subscriber may do little else. */
  boolean isResp2Subscriber() {
    return subscriptions != null && !subscriptions.isEmpty() && !dispatcher.profile().resp3();
  }

  /** Drops its transaction, subscriptions, tracking and private connections. */
  void leaveAllModes() {
    dispatcher.setTracking(null);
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

  /** A client that can be told to move is served on for a while, and leaves by itself. */
  void drain(Maintenance notices, Optional<Endpoint> stable) {
    if (toldToMove) {
      return;
    }
    Maintenance.Wish wish =
        dispatcher.profile().resp3() ? identity.maintenance : Maintenance.Wish.NOTHING;
    notices.moving(wish, stable).ifPresentOrElse(this::tellToMove, this::closeBetweenReplies);
  }

  private void tellToMove(Consumer<RespWriter> notice) {
    toldToMove = true;
    replies.push(Frames.of(true, notice));
    owner
        .backend()
        .scheduler()
        .schedule(Maintenance.GRACE_SECONDS * 1000L, this::closeBetweenReplies);
  }

  /** Closes as soon as no request, reply or transaction is unfinished. */
  private void closeBetweenReplies() {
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
        + dispatcher.bytes()
        + (transaction == null ? 0 : transaction.queuedBytes())
        + (subscriptions == null ? 0 : subscriptions.bytes());
  }

  private void evict() {
    owner.log().warn("Closing the connection with {}: the proxy is out of memory", link.remote());
    link.abort();
    input.consumeTo(input.end());
    close();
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
    if (replies.owed() == 0) {
      dispatcher.releaseGathered();
    }
    input.consumeTo(startRequests(input.array(), input.start(), input.end()));
    account.recount();
    boolean finished =
        ending
            || (inputEnded && !stalled)
            || (draining && input.isEmpty() && (transaction == null || !transaction.isOpen()));
    if (finished && replies.owed() == 0) {
      close();
    } else {
      // Many clients read no reply until they have sent all of a pipeline, so those are read on.
      // A draining client that keeps sending would never come to an end.
      boolean awaitsNodes =
          input.size() > MAX_BACKLOG_BYTES && replies.bytes() <= MAX_BACKLOG_BYTES;
      boolean pauses = finished || (stalled && (draining || awaitsNodes));

      if (reading == pauses) {
        reading = !pauses;
        link.setReading(reading);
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
        int next = limitedParser().parse(bytes, at, to, request);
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

  private RequestParser limitedParser() {
    if (login.needsPassword() && replies.owed() == 0) {
      parser.limitForUnauthenticated();
    } else {
      parser.limitBulkTo(MAX_ARGUMENT_BYTES);
    }
    return parser;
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
      if (!login.isDecidedFor(command.spec()) || (!queued && !mayStart(command))) {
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
    identity.lastCommand = command.spec();
    identity.activeMillis = dispatcher.backend().roughMillis();
    login.admit(command.spec());
    if (isResp2Subscriber()) {
      CommandRefusal.unlessNull(CommandErrors.forSubscriber(command.spec()));
    }
    if (identity.wantsDebugger && command.spec().name().startsWith("eval")) {
      throw new CommandRefusal(CommandErrors.SCRIPT_NOT_DEBUGGED);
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
    ClientTracking tracking = dispatcher.tracking();
    if (tracking != null && queuedCount() < 0) {
      tracking.started(command.spec());
    }
  }

  private void refuse(Request request, String error, Recipient recipient) {
    // A web page can make a browser send HTTP to this port, with commands in its body.
    if (request.is(0, "POST") || request.is(0, "Host:")) {
      endAfterReplies();
    }
    recipient.fail(transaction().onRefusal(request, error));
  }

  /** Closes after the replies that are owed, and then this error. */
  void endWith(String error) {
    replies.reserve().fail(error);
    endAfterReplies();
  }
}
