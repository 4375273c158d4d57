package io.baton.node.move;

import io.baton.cluster.move.Move;
import io.baton.cluster.move.MoveDriver;
import io.baton.cluster.move.MoveMessage;
import io.baton.cluster.move.RemoteCall;
import io.baton.cluster.move.SourceSide;
import io.baton.cluster.move.SourceSide.State;
import io.baton.node.data.SlotDatabases;
import io.baton.node.host.NodePoint;
import io.baton.node.script.Scripting;
import io.baton.protocol.SlotSet;
import io.baton.protocol.resp.Reply;
import io.baton.runtime.Link;
import org.jspecify.annotations.Nullable;

/** A job on its source. */
final class Export extends Job implements MoveDriver.Orders, SourceSide.Handover {
  /** A job that another process drives is given up after this many node timeouts without orders. */
  private static final int UNDRIVEN_TIMEOUTS = 20;

  private final SourceSide source;
  private final Scripting scripting;
  private final ScriptRelay scriptRelay;
  private final Runnable onSlotsLeft;
  private final long totalBytes;
  private @Nullable MoveDriver driver;
  private SourceSide.@Nullable Handover waiter;
  private @Nullable MoveLink link;
  private @Nullable SlotSender sender;
  private MoveMessage.Progress target = new MoveMessage.Progress(0, false, "");
  private long awaitingSinceMillis;
  private long bytesPerSecond;
  private long holdMicros;
  private int attempts;

  Export(
      NodeMoveHost shard,
      SourceSide source,
      Scripting scripting,
      ScriptRelay scriptRelay,
      Runnable onSlotsLeft) {
    super(shard);
    this.scripting = scripting;
    this.scriptRelay = scriptRelay;
    this.onSlotsLeft = onSlotsLeft;
    this.source = source;
    this.totalBytes = bytesIn(shard.dataset().bySlot(), source.move().slots());
    this.awaitingSinceMillis = shard.clock().millis();
  }

  /** Makes this node the job's driver, and has the target start it. */
  void drive() {
    driver = new MoveDriver(shard.clock(), shard.environment().random(), this);
    Move move = move();
    String[] slotRepl = {
      "CLUSTER",
      "SLOTREPL",
      move.id(),
      move.source().hex(),
      move.slots().toString(),
      "" + totalBytes
    };
    new RemoteCall(shard, move.target(), this::slotReplAnswered, slotRepl);
  }

  void limitTo(long rate) {
    bytesPerSecond = rate;
  }

  boolean awaitsTarget() {
    return link == null && source.state() == State.OPENING;
  }

  /** Takes the connection on which the target sent SLOTPSYNC. */
  void connect(Link socket, Bandwidth bandwidth) {
    link =
        new MoveLink(
            shard.clock(),
            shard.scheduler(),
            this,
            listener -> {
              socket.handOver(listener);
              return socket;
            });
    sender =
        new SlotSender(
            shard,
            scripting,
            move().slots(),
            link,
            bandwidth.limitedTo(bytesPerSecond),
            this::fail);
    source.attach(sender);
    source.open(() -> whenWarm(this::startCopy));
  }

  /** Why no handover may begin now, or empty. */
  String handoverWaitReason() {
    if (sender == null || !sender.isCopied() || source.state() != State.COPYING) {
      return "the job is " + openState();
    }
    if (!source.mayHandOver()) {
      return source.waitReason().isEmpty()
          ? "a replica does not know of the job yet"
          : source.waitReason();
    }
    SlotSet served = shard.cluster().topology().slotsOf(shard.cluster().topology().myself());
    return move().slots().minus(served).isEmpty() ? "" : "another node is said to own the slots";
  }

  /** Runs a handover for an outside driver. There must be no reason to wait. */
  void handOver(SourceSide.Handover listener) {
    waiter = listener;
    handOver();
  }

  @Override
  public void handOver() {
    attempts++;
    passOnSyncMode();
    source.handOver(this);
  }

  @Override
  public void abort(String reason) {
    fail(reason);
  }

  @Override
  public void succeeded(long micros) {
    holdMicros = micros;
    onSlotsLeft.run();
    if (sender != null) {
      scriptRelay.follow(move().target(), sender.sentScriptSerial());
      sender.stop();
    }
    if (waiter != null) {
      waiter.succeeded(micros);
      waiter = null;
    }
  }

  @Override
  public void rolledBack(String reason, boolean targetBusy) {
    shard.environment().log().info("Move {} rolled a handover back: {}", move().id(), reason);
    shard.environment().host().reached(NodePoint.HANDOVER_ROLLED_BACK);
    awaitingSinceMillis = shard.clock().millis();
    if (waiter != null) {
      waiter.rolledBack(reason, targetBusy);
      waiter = null;
    } else if (driver != null) {
      driver.rolledBack(reason, targetBusy);
    }
  }

  @Override
  public void message(MoveMessage message) {
    heard();
    if (message instanceof MoveMessage.Progress progress && sender != null) {
      target = progress;
      sender.replicated(progress.replicatedBytes());
    } else {
      source.receive(message);
    }
  }

  @Override
  public void caughtUp() {
    MoveDriver.Gap gap = driver == null ? null : gap();
    if (driver != null && gap != null) {
      driver.observe(gap, new MoveDriver.Limits(shard.maxHoldMillis(), shard.nodeTimeoutMillis()));
    }
  }

  MoveDriver.@Nullable Gap gapForDriver() {
    MoveDriver.Gap gap = gap();
    if (gap != null) {
      awaitingSinceMillis = shard.clock().millis();
    }
    return gap;
  }

  private MoveDriver.@Nullable Gap gap() {
    if (sender == null || !sender.isCopied() || source.state() != State.COPYING) {
      return null;
    }
    return new MoveDriver.Gap(
        sender.flow().drainMicros(),
        target.busy() || shard.isHandingOver(),
        target.waitReason().isEmpty() ? handoverWaitReason() : target.waitReason());
  }

  @Override
  public void lost(String reason) {
    source.linkLost("the link to the target failed: " + reason);
  }

  @Override
  SourceSide party() {
    return source;
  }

  @Override
  Move.Side side() {
    return Move.Side.SOURCE;
  }

  @Override
  void tick() {
    long timeoutMillis = shard.nodeTimeoutMillis();
    long awaitedMillis = shard.clock().millis() - awaitingSinceMillis;
    if (source.state() == State.OPENING && awaitedMillis > 2 * timeoutMillis) {
      fail(link == null ? "the target did not connect" : "the cluster file could not be saved");
    }
    if (link == null || sender == null || !link.isEstablished()) {
      return;
    }
    if (sender.flow().stalledMillis() > timeoutMillis) {
      fail(
          target.waitReason().isEmpty()
              ? "the target took nothing within cluster-node-timeout"
              : target.waitReason());
    } else if (source.state() != State.OPENING && !sender.isCopied()) {
      awaitingSinceMillis = shard.clock().millis();
    } else if (driver == null && awaitedMillis > UNDRIVEN_TIMEOUTS * timeoutMillis) {
      fail("its driver never ordered a handover");
    }
    link.requireHeardWithin(timeoutMillis);
    if (link.isEstablished()) {
      sender.send(new MoveMessage.Pending());
    }
  }

  @Override
  void keep() {
    long epoch = shard.cluster().topology().currentEpoch();
    source.receive(new MoveMessage.Aborted(epoch, "an operator declared the target lost"));
  }

  @Override
  String openState() {
    return switch (source.state()) {
      case OPENING -> "connecting";
      case COPYING -> sender != null && sender.isCopied() ? "catching-up" : "copying";
      case HOLDING -> "holding";
      case RELEASED -> "released";
      case SECURING, DROPPING, CLOSED -> "securing";
      case RECLAIMING, ABORTING -> "aborting";
    };
  }

  @Override
  String waitReason() {
    if (link != null && link.isEstablished() && !target.waitReason().isEmpty()) {
      return "on the target: " + target.waitReason();
    }
    boolean queued = source.state() == State.COPYING && (target.busy() || shard.isHandingOver());
    return queued ? "waiting for another job's handover" : source.waitReason();
  }

  @Override
  JobReport.Figures figures() {
    if (sender == null) {
      return new JobReport.Figures(totalBytes, 0, 0, 0, holdMicros, attempts);
    }
    boolean sending = source.state() == State.COPYING;
    return new JobReport.Figures(
        totalBytes,
        sender.isCopied() ? totalBytes : Math.min(sender.copiedBytes(), totalBytes),
        sender.retainedBytes(),
        sending ? sender.unreplicatedBytes() : 0,
        holdMicros,
        attempts);
  }

  private void startCopy() {
    if (isOpen() && sender != null && source.state() == State.COPYING) {
      passOnSyncMode();
      sender.start();
    }
  }

  /** The slots keep their guarantee. The target prepares only once the mode is on there. */
  private void passOnSyncMode() {
    if (sender != null && shard.sync().isOn()) {
      sender.send(new MoveMessage.Synchronous());
    }
  }

  private void slotReplAnswered(Reply reply) {
    if (reply instanceof Reply.Failure(String message) && awaitsTarget()) {
      fail("the target did not start the job: " + message);
    }
  }

  private static long bytesIn(SlotDatabases data, SlotSet slots) {
    long bytes = 0;
    for (int slot = slots.next(0); slot >= 0; slot = slots.next(slot + 1)) {
      bytes += data.bytes(slot);
    }
    return bytes;
  }
}
