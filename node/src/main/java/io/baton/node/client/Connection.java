package io.baton.node.client;

import static java.util.Objects.requireNonNull;

import io.baton.node.access.Login;
import io.baton.node.access.User;
import io.baton.node.call.Call;
import io.baton.node.call.Command;
import io.baton.node.call.Replies;
import io.baton.node.call.Session;
import io.baton.node.call.Wait;
import io.baton.node.data.Dataset;
import io.baton.node.host.Environment;
import io.baton.node.pubsub.Subscriptions;
import io.baton.node.replication.PrimaryLink;
import io.baton.node.replication.ReplicaConnection;
import io.baton.node.replication.ReplicaLabels;
import io.baton.node.replication.ReplicationLink;
import io.baton.node.tracking.Tracker;
import io.baton.node.tracking.TrackingClient;
import io.baton.protocol.peer.Capability;
import io.baton.protocol.resp.RespWriter;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import io.baton.runtime.Scheduler;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A client: who it is, what it has asked to be remembered, and where its replies go. */
public final class Connection implements TrackingClient, ReplicaConnection {
  /** The error that ends a wait which only a primary could have served. */
  public static final String DEMOTED =
      "UNBLOCKED force unblock from blocking operation, instance state changed (master ->"
          + " replica?)";

  private final long id;
  private final Link link;
  private final Connections connections;
  private final Dispatch dispatch;
  private final Environment environment;
  private final Output output;
  private final Session session;
  private final Subscriptions subscriptions = new Subscriptions();
  private final Pipeline pipeline;
  private final ClientLabels labels = new ClientLabels();
  private final ReplicaLabels replicaLabels = new ReplicaLabels();
  private final Login login;
  private final long openedMillis;
  private @Nullable Command lastCommand;
  private @Nullable ReplicationLink stream;
  private @Nullable Deferred deferred;
  private @Nullable Transaction transaction;
  private @Nullable Tracker tracker;
  private @Nullable Forwarded forwarded;
  private long rememberedBytes;
  private long commandCount;
  private boolean readsFromReplica;
  private boolean asking;
  private boolean importing;
  private boolean dismissed;
  private boolean closed;
  private long writtenOffset;

  /** Its part of {@link ClientMemory}'s total. */
  long countedBytes;

  long countedPagedBytes;

  /** Whether it is on {@link ClientMemory}'s list. */
  boolean holdsMemory;

  Connection(long id, Link link, Login login, Connections connections, Dispatch dispatch) {
    Dataset dataset = connections.dataset();
    this.id = id;
    this.link = link;
    this.login = login;
    this.connections = connections;
    this.dispatch = dispatch;
    this.environment = connections.environment();
    this.output = connections.outputs().open(this, link);
    this.session = new Session(dataset.databases(), output.replies(), dataset.propagation());
    this.openedMillis = environment.clock().wallMillis();
    this.pipeline =
        new Pipeline(
            connections.settings(),
            environment,
            connections.stats(),
            dataset,
            dispatch,
            connections.arrivals(),
            this,
            link);
  }

  /** The client that sent a call. */
  public static Connection of(Call call) {
    return (Connection) call.caller();
  }

  @Override
  public long id() {
    return id;
  }

  public Endpoint local() {
    return link.local();
  }

  @Override
  public Endpoint remote() {
    return link.remote();
  }

  @Override
  public Session session() {
    return session;
  }

  @Override
  public String name() {
    return labels.name;
  }

  @Override
  public User user() {
    return login.user();
  }

  @Override
  public boolean mayReadEveryKeyWith(Call call) {
    return user()
        .mayReadEveryKeyWith(
            requireNonNull(call.command()).spec(), call.request(), call.database().index());
  }

  @Override
  public void push(Consumer<RespWriter> message) {
    output.push(message);
  }

  @Override
  public ReplicaLabels replicaLabels() {
    return replicaLabels;
  }

  public boolean isMonitor() {
    return connections.monitors().includes(this);
  }

  public Login login() {
    return login;
  }

  /** Whether it came in on the TLS port. */
  public boolean isEncrypted() {
    return labels.encrypted;
  }

  /**
   * What its unprocessed input, its transaction, its unsent output and what is remembered for it
   * take up.
   */
  public long memoryBytes() {
    long queued = transaction == null ? 0 : transaction.bytes();
    long passedOn = forwarded == null ? 0 : forwarded.bytes();
    return inputBytes() + queued + passedOn + output.unsentBytes() + rememberedBytes;
  }

  /**
   * Refuses the running command unless so much more may be {@linkplain #countRemembered
   * remembered}.
   */
  public void requireRoomToRemember(long bytes) {
    connections.memory().requireRoomToRemember(bytes);
  }

  @Override
  public void countRemembered(long change) {
    rememberedBytes += change;
    connections.memory().countRemembered(change);
  }

  /** The part of {@link #memoryBytes} that is long strings in the store's pages. */
  long pagedBytes() {
    long queued = transaction == null ? 0 : transaction.pagedBytes();
    return pipeline.pagedBytes() + queued + output.pagedBytes();
  }

  @Override
  public boolean has(Capability capability) {
    return labels.capabilities.contains(capability);
  }

  public ClientLabels labels() {
    return labels;
  }

  /** The Unix time at which it connected. */
  public long openedMillis() {
    return openedMillis;
  }

  /** The Unix time at which it last ran a command. */
  public long activeMillis() {
    return stream instanceof PrimaryLink.Listing primary
        ? environment.clock().wallMillis() - primary.silenceMillis()
        : Math.max(openedMillis, pipeline.activeMillis());
  }

  public @Nullable Command lastCommand() {
    return lastCommand;
  }

  /** Bytes received and not yet run. */
  public long inputBytes() {
    return pipeline.bufferedBytes();
  }

  @Override
  public long receivedBytes() {
    return pipeline.receivedBytes();
  }

  public long commandCount() {
    return commandCount;
  }

  /** Null unless CLIENT TRACKING is on. */
  public @Nullable Tracker tracker() {
    return tracker;
  }

  /** The client that gets its invalidations: 0 for itself, and -1 if it does not track. */
  public long trackingRedirect() {
    return tracker == null ? -1 : tracker.choices().redirect();
  }

  @Override
  public void setTracker(@Nullable Tracker tracker) {
    this.tracker = tracker;
  }

  public Output output() {
    return output;
  }

  @Override
  public Subscriptions subscriptions() {
    return subscriptions;
  }

  public boolean isSubscriber() {
    return subscriptions.size() > 0;
  }

  /** RESP2 cannot tell messages from replies, so a subscriber may do little else. */
  public boolean onlyListens() {
    return isSubscriber() && !session.replies().isResp3();
  }

  public boolean readsFromReplica() {
    return readsFromReplica;
  }

  public void setReadsFromReplica(boolean reads) {
    readsFromReplica = reads;
  }

  /** Whether ASKING came just before the running command, or before its transaction. */
  public boolean isAsking() {
    return asking;
  }

  public void setAsking(boolean asking) {
    this.asking = asking;
  }

  @Override
  public boolean isImporting() {
    return importing;
  }

  /**
   * Says whether it replays another server's stream. That server alone expires keys then, since a
   * command that renews one may still be on its way.
   */
  public void setImporting(boolean now) {
    if (now != importing) {
      importing = now;
      Dataset dataset = connections.dataset();
      dataset.expiry().countImporters(now ? 1 : -1);
      session.use(now ? dataset.databasesForReplay() : dataset.databases());
    }
  }

  /** The replication offset that covers all of this client's writes. */
  public long writtenOffset() {
    return writtenOffset;
  }

  /** Whether it waits for a deferred reply. */
  public boolean isBlocked() {
    return deferred != null;
  }

  /** Whether it is blocked, or its next command is held. */
  public boolean isWaiting() {
    return isBlocked() || pipeline.isHeld() || (forwarded != null && forwarded.isBlocked());
  }

  /** Whether it has come to this node, or written to it, as to a primary. */
  public boolean isThereForPrimary() {
    return labels.cameToPrimary || writtenOffset > 0;
  }

  /** Null unless its commands are passed on to another node. */
  public @Nullable Forwarded forwarded() {
    return forwarded;
  }

  public void setForwarded(@Nullable Forwarded forwarded) {
    this.forwarded = forwarded;
  }

  /** Lets it go on after a reply that came late. */
  public void resumeSoon() {
    pipeline.markActive();
    environment.scheduler().endOfTurn(pipeline::resume);
  }

  public @Nullable ReplicationLink stream() {
    return stream;
  }

  /** Leaves the running command unanswered for now. The client's later commands wait behind it. */
  public Deferred defer() {
    deferred = new Deferred();
    return deferred;
  }

  @Override
  public void block(Call call, Wait wait, byte[] request) {
    dispatch.block(call, wait, request);
  }

  /** The reply that it waits for, if any. */
  public @Nullable Deferred deferred() {
    return deferred;
  }

  /** Null outside MULTI. */
  public @Nullable Transaction transaction() {
    return transaction;
  }

  public void beginTransaction() {
    transaction = new Transaction();
  }

  /** Drops what is queued, and stops watching. */
  public void endTransaction() {
    if (transaction != null) {
      transaction.clear();
    }
    takeTransaction();
  }

  /** Like {@link #endTransaction}, for a caller that runs the requests and then clears them. */
  public void takeTransaction() {
    transaction = null;
    connections.watches().unwatch(this);
  }

  /** Ends its transaction, subscriptions, tracking, monitoring and importing. */
  public void leaveAllModes() {
    setImporting(false);
    endTransaction();
    connections.unsubscribe(this);
  }

  @Override
  public Link streamTo(ReplicationLink stream) {
    output.flushNow();
    output.stop();
    link.leaveIoThread();
    this.stream = stream;
    return link;
  }

  /** Ends this connection but leaves its link open, for another protocol. */
  public Link detach() {
    output.flushNow();
    end();
    link.leaveIoThread();
    return link;
  }

  /** Closes the link after the replies written so far. */
  @Override
  public void close() {
    if (!closed) {
      output.closeLink();
      end();
    }
  }

  /** Closes the link without what it has yet to send, for a client that takes too much memory. */
  void abort() {
    close();
    link.abort();
  }

  /** Like {@link #close}, but a command that the client is running is answered first. */
  public void dismiss() {
    dismissed = true;
    connections.running().afterwards(this::close);
  }

  Link.Listener listener() {
    return pipeline;
  }

  boolean mayRunCommands() {
    return !closed && !dismissed && !output.isCongested() && deferred == null;
  }

  boolean isClosed() {
    return closed;
  }

  public void starting(Command command) {
    lastCommand = command;
  }

  public void countCommand() {
    commandCount++;
  }

  /** Ends what CLIENT REPLY SKIP and CLIENT CACHING ask for one request only. */
  public void answered() {
    output.answered();
    if (tracker != null
        && transaction == null
        && !(lastCommand != null && lastCommand.spec().name().startsWith("client|"))) {
      tracker.setException(false);
    }
  }

  public void wroteUpTo(long offset) {
    writtenOffset = offset;
  }

  boolean hasRoomForOutput(int bytes) {
    return connections.memory().hasRoom(output.unsentBytes(), bytes);
  }

  void reviewMemory() {
    connections.memory().review(this);
  }

  Watches watches() {
    return connections.watches();
  }

  void flush() {
    output.flush();
  }

  void drained() {
    output.drained();
    connections.memory().recount(this);
    if (stream != null) {
      stream.drained();
    }
  }

  void end() {
    if (closed) {
      return;
    }
    closed = true;
    output.stop();
    pipeline.abandon();
    connections.remove(this);
    if (deferred != null) {
      deferred.over();
    }
    if (forwarded != null) {
      forwarded.close();
    }
    leaveAllModes();
    if (stream != null) {
      stream.closed();
    }
  }

  /** A reply that is still owed. */
  public final class Deferred {
    private Runnable whenOver = () -> {};
    private @Nullable Consumer<Replies> timeoutReply;

    private Scheduler.@Nullable Timer timer;

    private Deferred() {}

    /** Runs an action when the reply is written, or the client leaves without it. */
    public void whenOver(Runnable action) {
      whenOver = action;
    }

    /** Lets the wait be cut short, and says what the reply then is. */
    public void interruptibleBy(Consumer<Replies> reply) {
      timeoutReply = reply;
    }

    /** Sets the time limit of an interruptible wait; 0 is none. */
    public void timeOutAfter(long millis) {
      if (millis > 0) {
        timer = environment.scheduler().schedule(millis, this::timeOut);
      }
    }

    public boolean isInterruptible() {
      return timeoutReply != null;
    }

    /** Ends an interruptible wait as if its time had run out. */
    public void timeOut() {
      if (timeoutReply != null) {
        reply(timeoutReply);
      }
    }

    /** Writes the reply, unless one was written already, and lets the client go on. */
    public void reply(Consumer<Replies> reply) {
      if (equals(deferred) && !closed) {
        deferred = null;
        asking = false;
        over();
        output.awaitCommit(requireNonNull(lastCommand).spec());
        reply.accept(session.replies());
        answered();
        resumeSoon();
      }
    }

    public void fail(String error) {
      reply(
          replies -> {
            connections.stats().countError(error);
            requireNonNull(lastCommand).stats().countFailure();
            replies.error(error);
          });
    }

    private void over() {
      if (timer != null) {
        timer.cancel();
      }
      whenOver.run();
    }
  }
}
