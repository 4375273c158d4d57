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
import org.jspecify.annotations.Nullable;

/** Copies one shard of a live source and then follows it, through lost links and failovers. */
final class ShardFollower implements Callable<Void> {
  private static final Duration RETRY_PAUSE = Duration.ofMillis(200);
  private static final Duration OUTAGE_LIMIT = Duration.ofMinutes(2);
  private static final Duration ACK_PERIOD = Duration.ofMillis(500);
  private static final int MAX_COPIES_IN_A_ROW = 3;

  private final Deployment source;
  private final SlotSet slots;
  private final Deployment targetDeployment;
  private final TargetContents existing;
  private final Consumer<String> notes;
  private final LongAdder keys = new LongAdder();
  private String replicationId = "?";
  private int copiesInARow;

  /** The furthest place in the source's stream from which anything has gone to the target. */
  private @Nullable Position written;

  private long linkedNanos = System.nanoTime();
  private volatile Endpoint primary;

  /** How much of the stream the target has, or -1 while it has not all of the snapshot. */
  private volatile long appliedOffset = -1;

  ShardFollower(
      Deployment source,
      SlotMap.Route shard,
      Deployment target,
      TargetContents existing,
      Consumer<String> notes) {
    this.source = source;
    this.slots = shard.slots();
    this.primary = shard.primary();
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

  /** Asks the source how far its stream has got. */
  long sourceOffset() throws IOException {
    return source.info(primary, "replication").number("master_repl_offset");
  }

  /** Runs until it fails or is interrupted. It must run on a virtual thread for that. */
  @Override
  public Void call() throws IOException, InterruptedException {
    try (PrimaryConnections target = PrimaryConnections.forImporting(targetDeployment)) {
      Forwarder forwarder = new Forwarder(target, slots, existing);
      String lastCause = "";
      while (true) {
        try (SourceLink link =
            new SourceLink(primary, source.access(), replicationId, appliedOffset)) {
          follow(link, target, forwarder);
        } catch (SourceLink.Lost e) {
          if (System.nanoTime() - linkedNanos > OUTAGE_LIMIT.toNanos()) {
            throw e;
          }
          Thread.sleep(RETRY_PAUSE);
          if (!lastCause.equals(e.getMessage())) {
            lastCause = String.valueOf(e.getMessage());
            notes.accept("Trying again: " + lastCause);
          }
          findPrimary();
        } catch (ProtocolException e) {
          throw new IOException("the stream of " + primary + ": " + e.getMessage(), e);
        }
      }
    }
  }

  private void findPrimary() {
    try {
      primary = source.refreshed().primaryOf(slots.next(0));
    } catch (IOException e) {
      // The source is down or electing. The next attempt tells the operator.
    }
  }

  private void follow(SourceLink link, PrimaryConnections target, Forwarder forwarder)
      throws IOException, ProtocolException {
    if (link.open(/* snapshotOnly= */ false)) {
      copy(link, target, forwarder);
    }
    replicationId = link.replicationId();
    Request request = new Request();
    long ackedNanos = System.nanoTime() - ACK_PERIOD.toNanos();
    while (true) {
      boolean asked = false;
      while (link.next(request)) {
        asked |= request.count() > 0 && request.is(0, "REPLCONF");
        forwarder.forward(request);
        copiesInARow = 0;
      }
      target.drain();
      appliedOffset = link.offset();
      written = new Position(replicationId, appliedOffset);
      linkedNanos = System.nanoTime();
      if (asked || linkedNanos - ackedNanos >= ACK_PERIOD.toNanos()) {
        ackedNanos = linkedNanos;
        link.acknowledge();
      }
      link.receive();
    }
  }

  private void copy(SourceLink link, PrimaryConnections target, Forwarder forwarder)
      throws IOException {
    if (++copiesInARow > MAX_COPIES_IN_A_ROW) {
      throw new IOException(
          primary + " keeps dropping the link; raise its client-output-buffer-limit for replicas");
    }
    replicationId = "?";
    appliedOffset = -1;
    if (written != null) {
      requireSourceHas(written);
      notes.accept("Copying " + primary + " again, since it cannot go on where it left off");
      forwarder.clear();
      keys.reset();
    }
    written = new Position(link.replicationId(), link.offset());
    forwarder.select(0);
    try (var scanner = new SnapshotScanner(new KeyCopier(target, forwarder, keys))) {
      link.readSnapshot(scanner.newReader(), OutputStream.nullOutputStream());
    } finally {
      linkedNanos = System.nanoTime();
    }
  }

  /**
   * Copying again empties the target first. That is safe only if the source still has every write
   * that the target got, which one that restarted, or a lagging replica that took over, has not.
   */
  private void requireSourceHas(Position target) throws IOException {
    InfoFields now;
    try {
      now = source.info(primary, "replication");
    } catch (IOException e) {
      throw new SourceLink.Lost(primary, e.getMessage());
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
