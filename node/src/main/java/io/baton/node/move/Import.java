package io.baton.node.move;

import io.baton.cluster.membership.Member;
import io.baton.cluster.move.Move;
import io.baton.cluster.move.MoveMessage;
import io.baton.cluster.move.Party;
import io.baton.cluster.move.TargetSide;
import io.baton.cluster.move.TargetSide.State;
import io.baton.node.data.Evictor;
import io.baton.node.data.Propagation;
import io.baton.node.script.Scripting;
import io.baton.protocol.resp.ProtocolException;
import io.baton.protocol.resp.RespWriter;
import io.baton.store.bytes.Bytes;
import io.baton.store.shared.RopeSlice;
import io.baton.store.shared.SharedString;
import org.jspecify.annotations.Nullable;

/** A job on its target. */
final class Import extends Job implements Party.Channel, Propagation.Reader {
  /** An import is refused, or given up, rather than leave the machine less memory than this. */
  static final long RESERVE_BYTES = 32L << 20;

  static final String OVER_MAXMEMORY = "the slots do not fit in the target's maxmemory";

  /**
   * An in-sync replica that lags still reports this often, since the source paces writers by the
   * reports.
   */
  private static final long ACK_STEP_BYTES = 64 * 1024;

  private static final long MEMORY_CHECK_BYTES = 8L << 20;

  private final TargetSide target;
  private final Scripting scripting;
  private final Evictor evictor;
  private final long totalBytes;
  private final LibraryImport libraries;
  private @Nullable MoveLink link;
  private long stagedBytes;
  private long memoryCheckedAtBytes = -MEMORY_CHECK_BYTES;
  private long replicatedBytes;
  private long askedBytes;
  private int attempts;

  Import(
      NodeMoveHost shard,
      TargetSide target,
      long totalBytes,
      Scripting scripting,
      Evictor evictor) {
    super(shard);
    this.scripting = scripting;
    this.evictor = evictor;
    this.target = target;
    this.totalBytes = totalBytes;
    this.libraries = new LibraryImport(scripting, shard.dataset());
  }

  void start() {
    target.open(() -> whenWarm(this::connect));
  }

  @Override
  public void message(MoveMessage message) {
    if (message instanceof MoveMessage.Synchronous) {
      String refusal = shard.sync().require();
      if (!refusal.isEmpty()) {
        fail("its shard cannot be synchronous, as the source's is: " + refusal);
      }
      return;
    }
    if (message instanceof MoveMessage.EndMark mark) {
      attempts = mark.attempt();
      if (!adoptLibraries()) {
        return;
      }
    }
    target.receive(message);
  }

  @Override
  public SharedString newLongFrame(int length) throws ProtocolException {
    if (!evictor.couldMakeRoomFor(length)) {
      throw new ProtocolException(OVER_MAXMEMORY);
    }
    return shard.dataset().store().newSharedString(length);
  }

  @Override
  public void longFrameGrew() throws ProtocolException {
    heard();
    if (!evictor.makeRoomForImport()) {
      throw new ProtocolException(OVER_MAXMEMORY);
    }
  }

  @Override
  public void data(FrameType type, Bytes content) throws ProtocolException {
    switch (type) {
      case SCRIPTS -> scripting.receive(content.toArray(), 0, content.length());
      case LIBRARIES -> {
        libraries.receive(content.toArray(), 0, content.length());
        // Later changes wait for the end mark: an operator may be making them on every shard.
        if (stagedBytes == 0 && attempts == 0) {
          adoptLibraries();
        }
      }
      case PIECES, WRITES -> stage(type, content);
    }
  }

  private boolean adoptLibraries() {
    try {
      libraries.adopt();
      return true;
    } catch (ProtocolException e) {
      fail(String.valueOf(e.getMessage()));
      return false;
    }
  }

  private void stage(FrameType type, Bytes content) throws ProtocolException {
    if (target.state() != State.RECEIVING) {
      throw new ProtocolException("data arrived after the end mark");
    }
    if (stagedBytes - memoryCheckedAtBytes >= MEMORY_CHECK_BYTES) {
      memoryCheckedAtBytes = stagedBytes;
      if (shard.environment().host().process().availableBytes() < RESERVE_BYTES) {
        fail("the target is running out of memory");
        return;
      }
    }
    try {
      shard.journal().stage(type, content);
      stagedBytes += content.length();
      if (!evictor.makeRoomForImport()) {
        fail(OVER_MAXMEMORY);
      }
    } catch (ProtocolException e) {
      fail(String.valueOf(e.getMessage()));
    }
  }

  /** Acknowledges for the whole shard, so the source's window also covers the replicas. */
  @Override
  public void caughtUp() {
    heard();
    long receivedBytes = link == null ? 0 : link.receivedBytes();
    boolean awaitingReplicas = askedBytes > replicatedBytes;
    if (receivedBytes - askedBytes < (awaitingReplicas ? ACK_STEP_BYTES : 1)) {
      return;
    }
    askedBytes = receivedBytes;
    shard.whenReplicated(
        () -> {
          replicatedBytes = Math.max(replicatedBytes, receivedBytes);
          sendProgress("");
          caughtUp();
        });
  }

  @Override
  public void lost(String reason) {
    target.linkLost("the link to the source failed: " + reason);
  }

  @Override
  public void send(MoveMessage message) {
    if (link != null) {
      link.send(message);
    }
  }

  @Override
  public void close() {
    shard.dataset().propagation().unsubscribe(this);
    if (link != null) {
      link.close();
    }
  }

  /**
   * Whoever flushes a cluster may reach the source only after the handover, and miss these keys.
   */
  @Override
  public void read(int database, int slot, RopeSlice command) {
    if (slot == Propagation.ALL_SLOTS) {
      fail("the target was flushed");
    }
  }

  @Override
  TargetSide party() {
    return target;
  }

  @Override
  Move.Side side() {
    return Move.Side.TARGET;
  }

  @Override
  void tick() {
    if (link != null) {
      link.requireHeardWithin(shard.nodeTimeoutMillis());
      sendProgress(waitReason());
    }
  }

  /** A target that has not prepared lacks writes, and so discards what it has. */
  @Override
  void keep() {
    target.receive(new MoveMessage.Released(0));
    if (target.state() == State.SECURING) {
      target.receive(new MoveMessage.Closed());
    }
  }

  @Override
  String openState() {
    return switch (target.state()) {
      case OPENING, RECEIVING -> "receiving";
      case PREPARED -> "prepared";
      case SECURING -> "securing";
      case DISCARDING -> "aborting";
    };
  }

  @Override
  String waitReason() {
    return target.state() == State.RECEIVING ? shard.describeLateReplicas() : target.waitReason();
  }

  @Override
  JobReport.Figures figures() {
    long copiedBytes = attempts > 0 ? totalBytes : Math.min(stagedBytes, totalBytes);
    return new JobReport.Figures(totalBytes, copiedBytes, 0, 0, 0, attempts);
  }

  private void connect() {
    if (!isOpen() || target.state() != State.RECEIVING) {
      return;
    }
    Move move = move();
    Member source = shard.cluster().topology().member(move.source());
    if (source == null) {
      fail("the source is not in the cluster");
      return;
    }
    link =
        new MoveLink(
            shard.clock(),
            shard.scheduler(),
            this,
            listener -> shard.dialer().dial(shard.endpointOf(source), listener));
    link.request(
        RespWriter.encode(
            "CLUSTER",
            "SLOTPSYNC",
            "" + MoveMessage.VERSION,
            move.id(),
            move.target().hex(),
            move.slots().toString()));
    target.attach(this);
    shard.dataset().propagation().subscribe(this);
  }

  private void sendProgress(String waitReason) {
    boolean busy = shard.isHandingOver() && !target.isHandingOver();
    send(new MoveMessage.Progress(replicatedBytes, busy, waitReason));
  }
}
