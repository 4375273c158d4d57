package io.baton.simulator;

import java.util.ArrayDeque;
import java.util.Queue;

/** One direction of a connection. Packets arrive in order, and wait while the way is blocked. */
final class Pipe {
  private final Machine from;
  private final Machine to;
  private final int port;
  private final Timeline timeline;
  private final Network network;
  private final Queue<Packet> packets = new ArrayDeque<>();
  private long busyUntilNanos;
  private boolean moving;

  private record Packet(long dueNanos, Runnable onArrival) {}

  Pipe(Machine from, Machine to, int port) {
    this.port = port;
    this.from = from;
    this.to = to;
    this.timeline = from.timeline;
    this.network = from.network;
  }

  void send(int bytes, Runnable onArrival) {
    busyUntilNanos = Math.max(busyUntilNanos, timeline.nanos()) + network.transmitNanos(bytes);
    packets.add(new Packet(busyUntilNanos + network.latencyNanos(from, to), onArrival));
    if (!moving) {
      moving = true;
      advance();
    }
  }

  void loseAll() {
    packets.clear();
  }

  private void advance() {
    for (Packet next = packets.peek(); next != null; next = packets.peek()) {
      if (next.dueNanos > timeline.nanos()) {
        timeline.after(next.dueNanos - timeline.nanos(), this::advance);
        return;
      }
      if (!from.reaches(to, port)) {
        timeline.after(network.retransmitNanos(), this::advance);
        return;
      }
      packets.remove().onArrival.run();
    }
    moving = false;
  }
}
