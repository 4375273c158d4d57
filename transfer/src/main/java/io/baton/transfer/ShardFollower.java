package io.baton.transfer;

import io.baton.protocol.SlotSet;
import io.baton.protocol.peer.InfoFields;
import io.baton.protocol.resp.ProtocolException;
import io.baton.protocol.resp.Request;
import io.baton.remote.topology.SlotMap;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Copies one shard of a live source and then follows it, through lost links and failovers. It
 * writes only the slots that it holds in the {@link SlotClaims}. A slot that the shard gains is
 * copied from a new snapshot, however it got there.
 */
final class ShardFollower implements Callable<Void> {
  private static final Duration RETRY_PAUSE = Duration.ofMillis(200);
  private static final Duration OUTAGE_LIMIT = Duration.ofMinutes(2);
  private static final Duration ACK_PERIOD = Duration.ofMillis(500);
  private static final int MAX_COPIES_IN_A_ROW = 3;

  private final Deployment source;
  private final SlotClaims claims;
  private final Deployment targetDeployment;
  private final TargetContents existing;
  private final Consumer<String> notes;
  private final LongAdder keys = new LongAdder();
  private volatile String replicationId = "?";
  private int copiesInARow;
  private int unfinishedGains;

  /** The furthest place in the source's stream from which anything has gone to the target. */
  private @Nullable Position written;

  private long linkedNanos = System.nanoTime();
  private volatile SlotMap.Route shard;
  private volatile boolean retired;

  /** The slots in which the target is a copy of the shard, as of {@link #appliedOffset}. */
  private volatile SlotSet followed = SlotSet.EMPTY;

  /** How much of the stream the target has, or -1 while it has not all of the snapshot. */
  private volatile long appliedOffset = -1;

  ShardFollower(
      Deployment source,
      SlotMap.Route shard,
      SlotClaims claims,
      Deployment target,
      TargetContents existing,
      Consumer<String> notes) {
    this.source = source;
    this.shard = shard;
    this.claims = claims;
    this.targetDeployment = target;
    this.existing = existing;
    this.notes = notes;
  }

  long copiedKeys() {
    return keys.sum();
  }

  long appliedOffset() {
    return appliedOffset;
  }

  SlotMap.Route shard() {
    return shard;
  }

  /** Takes the shard's present nodes and slots. */
  void update(SlotMap.Route now) {
    shard = now;
    claims.restrict(this, now.slots());
  }

  /** Lets it end, since its shard has no slots left. */
  void retire() {
    retired = true;
  }

  boolean followsAllSlots() {
    return followed.equals(shard.slots());
  }

  /** Whether a node that says this of its replication has taken over the shard's stream. */
  boolean isContinuedBy(InfoFields node) {
    return Stream.of("master_replid", "master_replid2")
        .map(node::text)
        .anyMatch(replicationId::equals);
  }

  /** Asks the source how far its stream has got. */
  long sourceOffset() throws IOException {
    return source.info(shard.primary(), "replication").number("master_repl_offset");
  }

  /** Runs until it retires, fails or is interrupted. It must run on a virtual thread for that. */
  @Override
  public Void call() throws IOException, InterruptedException {
    try (PrimaryConnections target = PrimaryConnections.forImporting(targetDeployment)) {
      Forwarder forwarder = newForwarder(target, SlotSet.EMPTY);
      String lastCause = "";
      while (!retired) {
        try {
          if (settle(target, forwarder).isEmpty() && written == null) {
            linkedNanos = System.nanoTime();
            Thread.sleep(RETRY_PAUSE);
          } else {
            follow(target, forwarder);
          }
        } catch (SourceLink.Lost e) {
          if (System.nanoTime() - linkedNanos > OUTAGE_LIMIT.toNanos()) {
            throw e;
          }
          Thread.sleep(RETRY_PAUSE);
          if (!lastCause.equals(e.getMessage())) {
            lastCause = String.valueOf(e.getMessage());
            notes.accept("Trying again: " + lastCause);
          }
        } catch (ProtocolException e) {
          throw new IOException("the stream of " + shard.primary() + ": " + e.getMessage(), e);
        }
      }
      target.drain();
    }
    claims.leave(this);
    return null;
  }

  private void follow(PrimaryConnections target, Forwarder forwarder)
      throws IOException, ProtocolException {
    SourceLink link =
        new SourceLink(shard.primary(), source.access(), replicationId, appliedOffset);
    try {
      if (link.open(/* snapshotOnly= */ false)) {
        copy(link, target, forwarder);
      }
      replicationId = link.replicationId();
      long ackedNanos = System.nanoTime() - ACK_PERIOD.toNanos();
      while (!retired) {
        boolean asked = forwardArrived(link, Long.MAX_VALUE, target, forwarder);
        if (asked || linkedNanos - ackedNanos >= ACK_PERIOD.toNanos()) {
          ackedNanos = linkedNanos;
          link.acknowledge();
        }
        SlotSet gained = settle(target, forwarder);
        if (gained.isEmpty()) {
          link.receive();
        } else {
          link = copyGained(gained, link, target, forwarder);
          // The source holds back its stream until the snapshot is acknowledged.
          link.acknowledge();
        }
      }
    } finally {
      link.close();
    }
  }

  /** Applies the commands that have arrived, up to an offset. Returns whether one wants an ACK. */
  private boolean forwardArrived(
      SourceLink link, long end, PrimaryConnections target, Forwarder forwarder)
      throws IOException, ProtocolException {
    SlotSet before = forwarder.slots();
    Request request = new Request();
    boolean asked = false;
    while (link.offset() < end && link.next(request)) {
      asked |= request.count() > 0 && request.is(0, "REPLCONF");
      forwarder.forward(request);
      copiesInARow = 0;
    }
    target.drain();
    if (!forwarder.slots().equals(before)) {
      claims.restrict(this, SlotSet.ALL.minus(before.minus(forwarder.slots())));
    }
    followed = forwarder.slots();
    appliedOffset = link.offset();
    written = new Position(replicationId, appliedOffset);
    linkedNanos = System.nanoTime();
    return asked;
  }

  /** Lets go of the slots that the shard has lost, and returns those that it has yet to copy. */
  private SlotSet settle(PrimaryConnections target, Forwarder forwarder) throws IOException {
    target.drain();
    SlotSet held = claims.hold(this);
    forwarder.setSlots(forwarder.slots().intersection(held));
    followed = followed.intersection(held);
    return held.minus(forwarder.slots());
  }

  private void copy(SourceLink link, PrimaryConnections target, Forwarder forwarder)
      throws IOException {
    if (written != null) {
      requireSourceHas(written);
    }
    requireFewCopies(++copiesInARow);
    replicationId = "?";
    appliedOffset = -1;
    followed = SlotSet.EMPTY;
    if (written != null) {
      notes.accept(
          "Copying " + shard.primary() + " again, since it cannot go on where it left off");
      forwarder.clear();
      claims.setUsed(forwarder.slots(), false);
      keys.reset();
    }
    written = new Position(link.replicationId(), link.offset());
    forwarder.setSlots(settle(target, forwarder).union(forwarder.slots()));
    clearUsed(forwarder.slots(), target);
    forwarder.select(0);
    readSnapshot(link, target, forwarder);
  }

  /**
   * Opens a second link for a snapshot, and takes only the gained slots from that. The first link
   * brings the other slots up to the snapshot's offset, and the second, which is returned, goes on
   * for all.
   */
  private SourceLink copyGained(
      SlotSet gained, SourceLink old, PrimaryConnections target, Forwarder forwarder)
      throws IOException, ProtocolException {
    clearUsed(gained, target);
    Endpoint primary = shard.primary();
    SourceLink fresh = new SourceLink(primary, source.access(), "?", -1);
    try {
      fresh.open(/* snapshotOnly= */ false);
      if (!fresh.replicationId().equals(replicationId) || fresh.offset() < old.offset()) {
        throw new SourceLink.Lost(primary, "its snapshot does not follow on from its stream");
      }
      forwardArrived(old, fresh.offset(), target, forwarder);
      while (old.offset() < fresh.offset()) {
        old.receive();
        forwardArrived(old, fresh.offset(), target, forwarder);
      }
      old.close();
      requireFewCopies(++unfinishedGains);
      notes.accept(
          "Copying " + Wording.count(gained.size(), "slot") + " again, now from " + primary);
      readSnapshot(fresh, target, newForwarder(target, gained));
      unfinishedGains = 0;
      forwarder.setSlots(forwarder.slots().union(gained));
      return fresh;
    } catch (IOException | ProtocolException e) {
      fresh.close();
      throw e;
    }
  }

  private void clearUsed(SlotSet slots, PrimaryConnections target) throws IOException {
    SlotSet used = claims.usedAmong(slots);
    if (!used.isEmpty()) {
      newForwarder(target, used).clearForNewOwner();
      claims.setUsed(used, false);
    }
  }

  private void readSnapshot(SourceLink link, PrimaryConnections target, Forwarder forwarder)
      throws IOException {
    claims.setUsed(forwarder.slots(), true);
    try (var scanner = new SnapshotScanner(new KeyCopier(target, forwarder, keys))) {
      link.readSnapshot(scanner.newReader(), OutputStream.nullOutputStream());
    } finally {
      linkedNanos = System.nanoTime();
    }
  }

  private Forwarder newForwarder(PrimaryConnections target, SlotSet slots) {
    Forwarder forwarder = new Forwarder(target, slots, existing);
    forwarder.setSourceLayout(source.layout());
    return forwarder;
  }

  private void requireFewCopies(int inARow) throws IOException {
    if (inARow > MAX_COPIES_IN_A_ROW) {
      throw new IOException(
          shard.primary()
              + " keeps dropping the link; raise its client-output-buffer-limit for replicas");
    }
  }

  /**
   * Copying again empties the target first. That is safe only if the source still has every write
   * that the target got, which one that restarted, or a lagging replica that took over, has not.
   */
  private void requireSourceHas(Position target) throws IOException {
    Endpoint primary = shard.primary();
    InfoFields now;
    try {
      now = source.info(primary, "replication");
    } catch (IOException e) {
      throw new SourceLink.Lost(primary, e.getMessage());
    }
    // A primary that has lost its last slot becomes a replica of another shard.
    if (source.clustered() && !now.text("role").equals("master")) {
      throw new SourceLink.Lost(primary, "it is no longer a primary");
    }
    long shared = -1;
    if (now.text("master_replid").equals(target.replicationId)) {
      shared = now.number("master_repl_offset");
    } else if (now.text("master_replid2").equals(target.replicationId)) {
      shared = now.number("second_repl_offset") - 1;
    }
    if (shared < target.offset) {
      throw new IOException(
          primary
              + " has restarted or failed over, and may have lost writes that the target has. The"
              + " target is left as it is; to copy the source as it is now, flush the target and"
              + " import again");
    }
  }

  private record Position(String replicationId, long offset) {}
}
