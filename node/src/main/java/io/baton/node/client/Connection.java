package io.baton.node.client;

import io.baton.node.Node;
import io.baton.node.Stats.Counter;
import io.baton.node.command.Call;
import io.baton.node.command.Command;
import io.baton.node.command.Replies;
import io.baton.node.command.Session;
import io.baton.node.command.Wait;
import io.baton.node.replication.PrimaryLink;
import io.baton.protocol.runtime.Endpoint;
import io.baton.protocol.runtime.Link;
import io.baton.protocol.runtime.Scheduler;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A client: who it is, what it has asked to be remembered, and where its replies go. */
public final class Connection {
  /** The error that ends a wait which only a primary could have served. */
  public static final String DEMOTED =
      "UNBLOCKED force unblock from blocking operation, instance state changed (master ->"
          + " replica?)";

  /** Past this many unsent bytes, the client's next command waits until it has read them. */
  private static final long PAUSE_OUTPUT_BYTES = 16L << 20;

  /** Past this many, which only one huge reply can reach, the client is disconnected. */
  private static final long MAX_OUTPUT_BYTES = 1L << 30;

  private final long id;
  private final Link link;
  private final Node node;
  private final Session session;
  private final Pipeline pipeline;
  private final ClientLabels labels = new ClientLabels();
  private final long openedMillis;
  private @Nullable Command lastCommand;
  private @Nullable Stream stream;
  private @Nullable Deferred deferred;
  private @Nullable Transaction transaction;
  private boolean readsFromReplica;
  private boolean congested;
  private boolean closed;
  private long writtenOffset;

  /** Something that has taken over a connection's output, as a replica's feed does. */
  public interface Stream {
    void drained();

    void closed();
  }

  Connection(long id, Link link, Node node) {
    this.id = id;
    this.link = link;
    this.node = node;
    this.session =
        new Session(node.dataset().databases(), new Replies(this::write), node.dataset().effects());
    this.openedMillis = node.environment().clock().wallMillis();
    this.pipeline = new Pipeline(this, node);
  }

  public long id() {
    return id;
  }

  public Endpoint local() {
    return link.local();
  }

  public Endpoint remote() {
    return link.remote();
  }

  public Session session() {
    return session;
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
        ? node.environment().clock().wallMillis() - primary.silenceMillis()
        : Math.max(openedMillis, pipeline.activeMillis());
  }

  public @Nullable Command lastCommand() {
    return lastCommand;
  }

  /** Bytes received and not yet run. */
  public int inputBytes() {
    return pipeline.bufferedBytes();
  }

  public long outputBytes() {
    return link.unsentBytes();
  }

  public boolean readsFromReplica() {
    return readsFromReplica;
  }

  public void setReadsFromReplica(boolean reads) {
    readsFromReplica = reads;
  }

  /** The replication offset that covers all of this client's writes. */
  public long writtenOffset() {
    return writtenOffset;
  }

  /** Whether it waits for a deferred reply. */
  public boolean isBlocked() {
    return deferred != null;
  }

  public @Nullable Stream stream() {
    return stream;
  }

  /** Leaves the running command unanswered for now. The client's later commands wait behind it. */
  public Deferred defer() {
    deferred = new Deferred();
    return deferred;
  }

  /** Makes the running command wait for a key. */
  public void block(Call call, Wait wait, byte[] request) {
    node.connections().blocking().block(call, wait, request);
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
    transaction = null;
    node.connections().watches().unwatch(this);
  }

  /** Gives the output to a stream. Commands still run, but their replies are dropped. */
  public Link streamTo(Stream stream) {
    flush();
    this.stream = stream;
    return link;
  }

  /** Ends this connection but leaves its link open, for another protocol. */
  public Link detach() {
    flush();
    end();
    return link;
  }

  /** Closes the link after the replies written so far. */
  public void close() {
    if (!closed) {
      detach().close();
    }
  }

  Link.Listener listener() {
    return pipeline;
  }

  boolean mayRunCommands() {
    return !closed && !congested && deferred == null;
  }

  boolean isClosed() {
    return closed;
  }

  void starting(Command command) {
    lastCommand = command;
  }

  void wroteUpTo(long offset) {
    writtenOffset = offset;
  }

  void flush() {
    session.replies().flush();
    link.flush();
  }

  void drained() {
    congested = false;
    if (stream != null) {
      stream.drained();
    }
  }

  void end() {
    if (closed) {
      return;
    }
    closed = true;
    pipeline.abandon();
    node.connections().remove(this);
    if (deferred != null) {
      deferred.over();
    }
    endTransaction();
    if (stream != null) {
      stream.closed();
    }
  }

  private void write(byte[] bytes, int offset, int length) {
    if (closed || stream != null) {
      return;
    }
    link.write(bytes, offset, length);
    node.stats().add(Counter.TOTAL_NET_OUTPUT_BYTES, length);
    if (link.unsentBytes() > PAUSE_OUTPUT_BYTES) {
      link.flush();
      congested = link.unsentBytes() > 0;
    }
    if (link.unsentBytes() > MAX_OUTPUT_BYTES) {
      node.log().warn("Closed the connection from {}: a reply exceeded 1 GB", remote());
      node.stats().count(Counter.CLIENT_OUTPUT_BUFFER_LIMIT_DISCONNECTIONS);
      close();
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
        timer = node.environment().scheduler().schedule(millis, this::timeOut);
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
        over();
        reply.accept(session.replies());
        node.environment().scheduler().endOfTurn(pipeline::resume);
      }
    }

    public void fail(String error) {
      node.stats().count(Counter.TOTAL_ERROR_REPLIES);
      reply(replies -> replies.error(error));
    }

    private void over() {
      if (timer != null) {
        timer.cancel();
      }
      whenOver.run();
    }
  }
}
