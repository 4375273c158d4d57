package io.baton.node.client;

import static io.baton.node.config.Directives.CLIENT_OUTPUT_BUFFER_LIMIT;

import io.baton.node.aof.AppendOnlyFile;
import io.baton.node.aof.DelayableOutput;
import io.baton.node.call.LinkSink;
import io.baton.node.call.Replies;
import io.baton.node.config.OutputLimitCheck;
import io.baton.node.config.OutputLimits.ClientClass;
import io.baton.node.config.OutputLimits.Limit;
import io.baton.node.config.Settings;
import io.baton.node.host.Environment;
import io.baton.node.stats.Stats;
import io.baton.node.stats.Stats.Counter;
import io.baton.node.stream.CommitBarrier;
import io.baton.node.sync.HeldReplies;
import io.baton.protocol.command.AclCategory;
import io.baton.protocol.command.CommandFlag;
import io.baton.protocol.command.CommandSpec;
import io.baton.protocol.peer.Capability;
import io.baton.protocol.resp.RespWriter;
import io.baton.runtime.Link;
import io.baton.runtime.Scheduler;
import io.baton.store.bytes.ByteSink;
import io.baton.store.shared.RopeSink;
import io.baton.store.shared.SharedString;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What a client is sent: its replies, the messages between them, and the limits on both. */
public final class Output implements DelayableOutput {
  /** Past this many unsent bytes, the client's next command waits until it has read them. */
  private static final long PAUSE_BYTES = 16L << 20;

  private static final long UNAUTHENTICATED_PAUSE_BYTES = 64 << 10;

  /** Past this many the client is disconnected, whatever is configured. */
  private static final long MAX_BYTES = 1L << 30;

  /** More is sent at once, while it is still in the cache. */
  private static final long MAX_GATHERED_BYTES = 32 << 10;

  private static final long LAG_REVIEW_MILLIS = 1000;

  /** What CLIENT REPLY has asked for. */
  public enum ReplyMode {
    ON,
    OFF,
    SKIP_NEXT,
    SKIP_THIS
  }

  private final Connection connection;
  private final Link link;
  private final LinkSink toLink;
  private final Settings settings;
  private final Environment environment;
  private final Stats stats;
  private final CommitBarrier commitBarrier;
  private final AppendOnlyFile appendOnlyFile;
  private final HeldReplies held;
  private final Scheduler scheduler;
  private final Replies replies = new Replies(new UnlessMuted());
  private final DelayedOutput delayed = new DelayedOutput();
  private final Runnable passBarrier = this::passBarrier;
  private final OutputLimitCheck lag;
  private ReplyMode mode = ReplyMode.ON;
  private @Nullable ByteSink withheld;
  private int withholders;
  private long sentBytes;
  private boolean flushScheduled;
  private boolean atBarrier;

  /** The link has bytes that the kernel did not take, so it sends more whenever it can. */
  private boolean backedUp;

  /** The append-only file has refused one of this client's writes. */
  private boolean awaitingLog;

  private boolean reviewScheduled;
  private boolean congested;
  private boolean overrun;
  private boolean stopped;
  private boolean closing;

  Output(
      Settings settings,
      Environment environment,
      Stats stats,
      CommitBarrier commitBarrier,
      AppendOnlyFile appendOnlyFile,
      HeldReplies held,
      Connection connection,
      Link link) {
    this.settings = settings;
    this.environment = environment;
    this.stats = stats;
    this.commitBarrier = commitBarrier;
    this.appendOnlyFile = appendOnlyFile;
    this.held = held;
    this.connection = connection;
    this.link = link;
    this.toLink = new LinkSink(link);
    this.scheduler = environment.scheduler();
    this.lag = new OutputLimitCheck(environment.clock());
  }

  /**
   * Sends a message that the client did not ask for, though never in the middle of a reply. It does
   * not close the connection before it returns, so the caller may be walking a set of clients.
   */
  public void push(Consumer<RespWriter> message) {
    if (stopped) {
      return;
    }
    if (withholders > 0) {
      withhold(message);
      return;
    }
    held.holdNews(this);
    tell(message);
    flushSoon();
  }

  /** Sends at the end of the turn what was written outside the client's own turn. */
  public void flushSoon() {
    if (!flushScheduled) {
      flushScheduled = true;
      scheduler.endOfTurn(
          () -> {
            flushScheduled = false;
            flush();
          });
    }
  }

  /** Keeps back what follows until all that it may tell of is durable, if the policy asks that. */
  public void awaitDisk(boolean writes) {
    if (appendOnlyFile.guardsReplies()) {
      appendOnlyFile.guard(this, writes);
    }
  }

  /** The same for a refusal that says whether a key is here. */
  public void awaitReplicas() {
    held.holdNews(this);
  }

  /** The same for a reply that comes late, which in synchronous mode waits for the replicas too. */
  void awaitCommit(CommandSpec spec) {
    if (held.isActive() && (spec.usesData() || spec.categories().contains(AclCategory.SCRIPTING))) {
      held.holdNews(this);
    } else if (spec.has(CommandFlag.WRITE)) {
      awaitDisk(/* writes= */ true);
    }
  }

  /** Writes a reply that even CLIENT REPLY OFF does not silence. */
  public void tell(Consumer<RespWriter> reply) {
    ReplyMode chosen = mode;
    setReplyMode(ReplyMode.ON);
    reply.accept(replies);
    setReplyMode(chosen);
  }

  /** Keeps pushed messages back until a matching {@link #releasePushes}. Calls may nest. */
  public void withholdPushes() {
    withholders++;
  }

  public void releasePushes() {
    withholders--;
    if (withheld != null && withholders == 0) {
      ByteSink messages = withheld;
      withheld = null;
      push(out -> out.raw(messages.array(), 0, messages.size()));
    }
  }

  @Override
  public Runnable delay(Object reason) {
    replies.flush();
    return beginStretch(reason);
  }

  private Runnable beginStretch(Object reason) {
    DelayedOutput.Stretch stretch = delayed.beginStretch(reason);
    return () -> {
      if (!stopped || closing) {
        replies.flush();
        commitBarrier.commit();
        delayed.release(stretch, toLink);
        send();
        closeIfSent();
        if (congested && !backedUp && delayed.isEmpty()) {
          congested = false;
          connection.resumeSoon();
        }
      }
    };
  }

  @Override
  public boolean isDelayedFor(Object reason) {
    return delayed.waitsFor(reason);
  }

  @Override
  public void abandon() {
    if (!stopped) {
      replies.flush();
    }
    delayed.discard();
    stopped = true;
    overrun = true;
    closeIfSent();
    scheduler.endOfTurn(connection::close);
  }

  public ReplyMode replyMode() {
    return mode;
  }

  public void setReplyMode(ReplyMode next) {
    if (next != mode) {
      replies.flush();
      mode = next;
    }
  }

  public long unsentBytes() {
    return link.unsentBytes() + delayed.bytes() + (withheld == null ? 0 : withheld.size());
  }

  /** The part of {@link #unsentBytes} that is in the store's pages. */
  public long pagedBytes() {
    return link.unreadBytes() + delayed.pagedBytes();
  }

  public long sentBytes() {
    return sentBytes;
  }

  Replies replies() {
    return replies;
  }

  /** Says that a request has been answered in full. */
  void answered() {
    if (mode == ReplyMode.SKIP_NEXT) {
      setReplyMode(ReplyMode.SKIP_THIS);
    } else if (mode == ReplyMode.SKIP_THIS) {
      setReplyMode(ReplyMode.ON);
    }
  }

  /** Whether replies wait for the disk or the replicas. */
  boolean isDelayed() {
    return !delayed.isEmpty();
  }

  boolean isCongested() {
    return congested || overrun;
  }

  void drained() {
    congested = false;
    backedUp = false;
    if (lag.isOverSoftLimit()) {
      enforceLimits();
    }
  }

  /** Sends what was written, after any writes. Short replies wait to leave with other clients'. */
  void flush() {
    if (stopped) {
      return;
    }
    replies.flush();
    if (!commitBarrier.isRaised() && link.unsentBytes() >= MAX_GATHERED_BYTES) {
      flushNow();
    } else if (!atBarrier) {
      atBarrier = true;
      commitBarrier.await(passBarrier);
    }
  }

  private void passBarrier() {
    atBarrier = false;
    flushNow();
  }

  void flushNow() {
    if (!stopped) {
      replies.flush();
      send();
      connection.reviewMemory();
    }
  }

  /** Drops whatever is written from now on. */
  void stop() {
    stopped = true;
    if (!closing) {
      delayed.discard();
    }
  }

  /** Closes the link once all that was written may leave. */
  void closeLink() {
    flushNow();
    closing = true;
    closeIfSent();
  }

  private void send() {
    commitBarrier.commit();
    if (!awaitingLog && appendOnlyFile.hasRefused(connection.writtenOffset())) {
      awaitingLog = true;
      appendOnlyFile.whenSynced(this::logged);
    }
    if (!awaitingLog) {
      link.flush();
      backedUp = link.unsentBytes() > 0;
    }
  }

  private void logged() {
    awaitingLog = false;
    send();
    closeIfSent();
  }

  private void closeIfSent() {
    if (closing && delayed.isEmpty() && !awaitingLog) {
      link.close();
    }
  }

  private void withhold(Consumer<RespWriter> message) {
    if (withheld == null) {
      withheld = new ByteSink();
    }
    RespWriter writer = new RespWriter(withheld::put);
    writer.useResp3(replies.isResp3());
    message.accept(writer);
    writer.flush();
    enforceLimits();
  }

  /** Returns whether output is wanted. */
  private boolean prepareToWrite() {
    boolean wanted = mode == ReplyMode.ON && !stopped;
    if (wanted && backedUp) {
      commitBeforeWriting();
    }
    return wanted;
  }

  private void wrote(int length) {
    sentBytes += length;
    stats.add(Counter.TOTAL_NET_OUTPUT_BYTES, length);
    stats.count(Counter.TOTAL_WRITES_PROCESSED);
    enforceLimits();
  }

  /** A link that is backed up sends without being flushed. */
  private void commitBeforeWriting() {
    commitBarrier.commit();

    if (appendOnlyFile.hasRefused(connection.writtenOffset())
        && !delayed.waitsFor(appendOnlyFile)) {
      appendOnlyFile.whenSynced(beginStretch(appendOnlyFile));
    }
  }

  private void enforceLimits() {
    if (stopped) {
      return;
    }
    ClientClass clientClass = connection.isSubscriber() ? ClientClass.PUBSUB : ClientClass.NORMAL;
    Limit limit = settings.get(CLIENT_OUTPUT_BUFFER_LIMIT).of(clientClass);
    long bytes = unsentBytes();
    long pauseBytes = connection.login().isAdmitted() ? PAUSE_BYTES : UNAUTHENTICATED_PAUSE_BYTES;
    if (limit.hardBytes() > 0
        && clientClass == ClientClass.NORMAL
        && connection.has(Capability.RELAY)) {
      // Closing it for one client's reply would fail the others' writes.
      pauseBytes = Math.min(pauseBytes, limit.hardBytes());
      limit = new Limit(0, limit.softBytes(), limit.softSeconds());
    }
    if (bytes > pauseBytes
        || OutputLimitCheck.reaches(limit.hardBytes(), bytes)
        || OutputLimitCheck.reaches(limit.softBytes(), bytes)) {
      // What the network would have taken is not the client's fault.
      send();
      congested |= bytes > pauseBytes && (backedUp || !delayed.isEmpty());
      bytes = unsentBytes();
    }
    if (bytes > MAX_BYTES) {
      overrun("its unsent output exceeded 1 GB");
    } else if (lag.breaks(limit, bytes)) {
      overrun("over client-output-buffer-limit");
    } else if (lag.isOverSoftLimit() && !reviewScheduled) {
      reviewScheduled = true;
      scheduler.schedule(
          LAG_REVIEW_MILLIS,
          () -> {
            reviewScheduled = false;
            enforceLimits();
          });
    }
  }

  private void overrun(String cause) {
    environment.log().warn("Closed the connection from {}: {}", connection.remote(), cause);
    stats.count(Counter.CLIENT_OUTPUT_BUFFER_LIMIT_DISCONNECTIONS);
    overrun = true;
    stop();
    scheduler.endOfTurn(connection::abort);
  }

  private final class UnlessMuted implements RopeSink {
    @Override
    public void write(byte[] bytes, int offset, int length) {
      if (prepareToWrite()) {
        if (delayed.isEmpty()) {
          link.write(bytes, offset, length);
        } else {
          delayed.write(bytes, offset, length);
        }
        copied(length);
      }
    }

    @Override
    public void write(ByteBuffer bytes) {
      if (prepareToWrite()) {
        int length = bytes.remaining();
        (delayed.isEmpty() ? toLink : delayed).write(bytes);
        copied(length);
      }
    }

    private void copied(int length) {
      wrote(length);
      if (!stopped && !connection.hasRoomForOutput(length)) {
        overrun("its output does not fit in memory");
      }
    }

    @Override
    public void write(SharedString string) {
      if (prepareToWrite()) {
        (delayed.isEmpty() ? toLink : delayed).write(string);
        wrote(string.length());
      }
    }
  }
}
