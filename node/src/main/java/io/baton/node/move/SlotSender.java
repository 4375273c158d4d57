package io.baton.node.move;

import static io.baton.node.config.Directives.SLOT_MIGRATION_BUFFER_LIMIT;

import io.baton.cluster.move.MoveMessage;
import io.baton.cluster.move.Party;
import io.baton.node.data.Propagation;
import io.baton.node.script.Scripting;
import io.baton.node.snapshot.Snapshot;
import io.baton.protocol.SlotSet;
import io.baton.protocol.resp.RespWriter;
import io.baton.store.memory.StoreFullException;
import io.baton.store.shared.Rope;
import io.baton.store.shared.RopeSlice;
import io.baton.store.shared.Spool;
import java.util.function.Consumer;

/**
 * Keeps a target's copy of some slots up to date. A write to a slot that is not yet frozen needs no
 * sending, one to a slot that was sent follows at once, and one to the slot in flight waits for it.
 */
final class SlotSender implements Party.Channel, Propagation.Reader {
  private static final int FRAME_BYTES = 8 * 1024;

  /** Enough to spread the cost of a frame, and little enough to apply in a short step. */
  private static final int PIECES_BYTES = 32 * 1024;

  /** The copy waits while more than this is on its way to the target's in-sync replicas. */
  private static final long WINDOW_BYTES = 1L << 20;

  /** The longest sleep for the bandwidth limit, so that a new limit is soon noticed. */
  private static final long MAX_SLEEP_MILLIS = 100;

  private static final byte[] SELECT_FIRST = RespWriter.encode("SELECT", "0", "sharded");

  private final NodeMoveHost shard;

  private final SlotSet slots;
  private final MoveLink link;
  private final Bandwidth bandwidth;
  private final Consumer<String> onFailure;
  private final SlotCopy copy;
  private final CodeSender code;
  private final Flow flow;
  private final Pacer pacer;
  private final Rope pieces = new Rope();
  private final Rope writes = new Rope();
  private final Rope selecting = new Rope();
  private final Runnable endOfTurn = this::endOfTurn;
  private final WriteFrames writesToSlotInFlight;

  /** What waited for a slot that has now been sent, and the writes that have come since. */
  private final WriteFrames backlog;

  /** The backlog's length after the last step. Each step shortens it, however fast writes come. */
  private int backlogFrames;

  private int slotInFlight;
  private boolean copying;
  private boolean stepScheduled;
  private long piecesBytes;

  /** The latest element that was longer than the window, and where on the link it ends. */
  private long longPieceBytes;

  private long longPieceEndBytes;

  /** Where on the link the copy ends, once it has. */
  private long copyEndBytes = Long.MAX_VALUE;

  SlotSender(
      NodeMoveHost shard,
      Scripting scripting,
      SlotSet slots,
      MoveLink link,
      Bandwidth bandwidth,
      Consumer<String> onFailure) {
    this.shard = shard;

    this.slots = slots;
    this.link = link;
    this.bandwidth = bandwidth;
    this.onFailure = onFailure;
    this.copy = new SlotCopy(shard.dataset().bySlot(), slots);
    this.code = new CodeSender(scripting, (type, bytes) -> send(type, RopeSlice.of(bytes)));
    this.writesToSlotInFlight = new WriteFrames(shard.dataset().store(), FRAME_BYTES);
    this.backlog = new WriteFrames(shard.dataset().store(), FRAME_BYTES);
    this.flow = new Flow(shard.clock());
    this.pacer = new Pacer(shard, slots, 4 * WINDOW_BYTES);
  }

  void start() {
    copying = true;
    shard.dataset().propagation().subscribe(this);
    scheduleStep(0);
  }

  Flow flow() {
    return flow;
  }

  /** Whether the target's shard has every slot, and lacks only recent writes. */
  boolean isCopied() {
    return flow.replicatedBytes() >= copyEndBytes;
  }

  /** An estimate in the store's terms. Pieces are smaller, but they move within one huge slot. */
  long copiedBytes() {
    return Math.max(copy.finishedBytes(), piecesBytes);
  }

  long sentScriptSerial() {
    return code.sentScriptSerial();
  }

  long retainedBytes() {
    return copy.retainedBytes();
  }

  long unreplicatedBytes() {
    return gapBytes() + writesToSlotInFlight.bytes() + backlog.bytes();
  }

  void replicated(long totalBytes) {
    if (flow.replicated(totalBytes)) {
      if (isCopied() && flow.drainMicros() > shard.maxHoldMillis() * 1000 / 4) {
        pacer.tighten();
      }
      pacer.gapShrank(gapBytes());
      scheduleStep(0);
    }
  }

  @Override
  public void read(int database, int slot, RopeSlice command) {
    if (slot == Propagation.NO_SLOT) {
      return;
    }
    if (slot == Propagation.ALL_SLOTS) {
      onFailure.accept("the source was flushed");
      return;
    }
    if (database == 0) {
      pass(slot, command);
    } else if (slots.contains(slot)) {
      // Each write selects for itself, since frames are cut anywhere between two.
      String kind = shard.dataset().layout().isWhole(database) ? "whole" : "sharded";
      selecting.put(RespWriter.encode("SELECT", Integer.toString(database), kind));
      command.writeTo(selecting);
      selecting.put(SELECT_FIRST);
      pass(slot, selecting.slice());
      selecting.clear();
    }
  }

  private void pass(int slot, RopeSlice command) {
    if (copy.isReading(slot)) {
      slotInFlight = slot;
      queue(writesToSlotInFlight, command);
    } else if (copy.hasRead(slot) && slots.contains(slot)) {
      if (writes.size() == 0) {
        shard.scheduler().endOfTurn(endOfTurn);
      }
      command.writeTo(writes);
      if (writes.totalBytes() >= FRAME_BYTES) {
        flushWrites();
      }
    } else {
      return;
    }
    if (unreplicatedBytes() > shard.settings().get(SLOT_MIGRATION_BUFFER_LIMIT)) {
      onFailure.accept("writes that the target has not taken exceed slot-migration-buffer-limit");
    }
  }

  @Override
  public void effectLost() {
    onFailure.accept("a write failed midway on the source");
  }

  /** The message follows every write so far and, after the copy, every script and library. */
  @Override
  public void send(MoveMessage message) {
    flushWrites();
    shortenBacklog(0);
    if (copying && copy.isFinished()) {
      code.catchUp();
    }
    link.send(message);
    flow.sent(link.sentBytes());
  }

  @Override
  public void close() {
    stop();
    link.close();
  }

  /** Stops reading and pacing, but leaves the link open. */
  void stop() {
    copying = false;
    shard.dataset().propagation().unsubscribe(this);
    copy.close();
    writesToSlotInFlight.clear();
    backlog.clear();
    pacer.resume();
  }

  /** A long element takes no memory on its way, and writers are not to blame for it. */
  private long gapBytes() {
    return flow.gapBytes() - (flow.replicatedBytes() < longPieceEndBytes ? longPieceBytes : 0);
  }

  private void queue(WriteFrames frames, RopeSlice commands) {
    try {
      frames.put(commands);
    } catch (StoreFullException e) {
      onFailure.accept("the source has no memory for writes that the target has not taken");
    }
  }

  private void scheduleStep(long delayMillis) {
    if (copying && !stepScheduled && (!copy.isFinished() || backlog.count() > 0)) {
      stepScheduled = true;
      shard.dataset().pacing().schedule(delayMillis, this::step);
    }
  }

  private void step() {
    stepScheduled = false;
    if (copying && backlog.count() > 0) {
      shortenBacklog(backlogFrames - 1);
      pacer.gapGrew(gapBytes());
      scheduleStep(0);
      return;
    }
    if (!copying || copy.isFinished() || flow.gapBytes() > WINDOW_BYTES) {
      return;
    }
    long delayMillis = bandwidth.delayMillis();
    if (delayMillis == 0 && !code.step()) {
      sendPieces();
    }
    if (copy.retainedBytes()
        > Snapshot.budget(shard.settings(), shard.dataset().store().usedBytes())) {
      onFailure.accept("writes made the slot in flight keep more than snapshot-memory-limit");
    }
    scheduleStep(Math.min(delayMillis, MAX_SLEEP_MILLIS));
  }

  private void sendPieces() {
    var slice = new TimeSlice(shard.clock(), shard.dataset().pacing().stepNanos());
    int length;
    do {
      copy.step(pieces, PIECES_BYTES);
      length = pieces.slice().length();
      piecesBytes += length;
      bandwidth.spend(length);
      link.write(FrameType.PIECES, pieces.slice());
      pieces.clear();
    } while (!copy.isFinished()
        && length < WINDOW_BYTES
        && slice.mayGoOn()
        && bandwidth.delayMillis() == 0);
    if (length >= WINDOW_BYTES) {
      longPieceBytes = length;
      longPieceEndBytes = link.sentBytes();
    }
    link.flush();
    flow.sent(link.sentBytes());
    if (copy.hasRead(slotInFlight)) {
      backlog.takeAll(writesToSlotInFlight);
    }
    shortenBacklog(backlog.count() - 1);
  }

  /**
   * A huge value takes long to send, and what was written meanwhile must not arrive in one lump.
   */
  private void shortenBacklog(int frames) {
    while (backlog.count() > Math.max(frames, 0)) {
      Spool frame = backlog.removeFirst();
      link.write(FrameType.WRITES, frame);
      frame.clear();
      flush();
    }
    backlogFrames = backlog.count();
    if (copy.isFinished() && backlogFrames == 0) {
      copyEndBytes = Math.min(copyEndBytes, link.sentBytes());
    }
  }

  private void flushWrites() {
    if (writes.size() > 0) {
      if (backlog.count() > 0) {
        queue(backlog, writes.slice());
      } else {
        send(FrameType.WRITES, writes.slice());
      }
      writes.clear();
    }
  }

  private void endOfTurn() {
    flushWrites();
    if (copying) {
      pacer.gapGrew(gapBytes());
    }
  }

  private void send(FrameType type, RopeSlice content) {
    link.write(type, content);
    flush();
  }

  private void flush() {

    link.flush();
    flow.sent(link.sentBytes());
  }
}
