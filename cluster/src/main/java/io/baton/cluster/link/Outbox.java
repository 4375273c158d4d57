package io.baton.cluster.link;

import io.baton.runtime.Link;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * Orders what a link sends. Published messages wait here, and reach the link only a little at a
 * time, so that every other packet overtakes them.
 */
final class Outbox {
  static final int MAX_QUEUED_BYTES = 64 << 20;
  private static final int WINDOW_BYTES = 64 << 10;

  private final Link link;
  private final Queue<byte[]> queued = new ArrayDeque<>(0);

  /** Packets that wait for a {@link #release}, or for the end of a half-written publication. */
  private final Queue<byte[]> interrupting = new ArrayDeque<>(0);

  private long queuedBytes;
  private long interruptingBytes;
  private int writtenOfFirst;
  private boolean held;

  Outbox(Link link) {
    this.link = link;
  }

  /** What a packet sent now would have before it, apart from the rest of a published message. */
  long urgentBytes() {
    return link.unsentBytes() + interruptingBytes;
  }

  long unsentBytes() {
    return urgentBytes() + queuedBytes;
  }

  void send(byte[] packet) {
    if (writtenOfFirst == 0 && !held) {
      link.send(packet);
    } else {
      interrupting.add(packet);
      interruptingBytes += packet.length;
    }
  }

  /** Keeps back all but {@link #sendAhead}, on a link that has carried nothing yet. */
  void hold() {
    held = true;
  }

  void sendAhead(byte[] packet) {
    if (held) {
      link.send(packet);
    } else {
      send(packet);
    }
  }

  void release() {
    if (held) {
      held = false;
      sendInterrupting();
      pump();
    }
  }

  /** Takes a packet for the next {@link #pump}, unless the queue is full. It is not copied. */
  boolean enqueue(byte[] packet, long limitBytes) {
    if (queuedBytes >= (limitBytes == 0 ? MAX_QUEUED_BYTES : limitBytes)) {
      return false;
    }
    queued.add(packet);
    queuedBytes += packet.length;
    return true;
  }

  /** Writes as much as the network takes. The link says when it has drained. */
  void pump() {
    while (!held && !queued.isEmpty() && link.unsentBytes() < WINDOW_BYTES) {
      for (int written = 0; !queued.isEmpty() && written < WINDOW_BYTES; ) {
        written += writePiece(queued.element());
      }
      link.flush();
    }
  }

  void clear() {
    queued.clear();
    interrupting.clear();
  }

  private int writePiece(byte[] packet) {
    int length = Math.min(packet.length - writtenOfFirst, WINDOW_BYTES);
    link.write(packet, writtenOfFirst, length);
    queuedBytes -= length;
    writtenOfFirst += length;
    if (writtenOfFirst == packet.length) {
      queued.remove();
      writtenOfFirst = 0;
      sendInterrupting();
    }
    return length;
  }

  private void sendInterrupting() {
    interruptingBytes = 0;
    while (!interrupting.isEmpty()) {
      link.send(interrupting.remove());
    }
  }
}
