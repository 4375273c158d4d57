package io.baton.simulator;

import io.baton.protocol.resp.InputBuffer;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One end of a connection that behaves like TCP. */
final class SimLink implements Link {
  private static final long CONNECT_TIMEOUT_MILLIS = 5000;
  private static final String RESET = "Connection reset";

  private final Machine machine;
  private final SimProcess process;
  private final Endpoint local;
  private Endpoint remote;
  private final InputBuffer unsent = new InputBuffer(64 * 1024);
  private @Nullable Listener listener;
  private @Nullable Peer peer;
  private boolean established;
  private boolean closed;
  private boolean cut;
  private boolean flushIncomplete;
  private int unreadByPeer;
  private boolean outputEnding;
  private boolean reading = true;

  /** What has arrived and is not yet read, the end of the input included. */
  private final Queue<Runnable> arrivals = new ArrayDeque<>();

  private record Peer(SimLink link, Pipe pipe) {}

  SimLink(Machine machine, Endpoint local, Endpoint remote) {
    this.machine = machine;
    this.process = machine.process();
    this.local = local;
    this.remote = remote;
    closed = process.isDead();
    if (!closed) {
      machine.opened(this);
    }
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    if (!closed) {
      unsent.append(bytes, offset, length);
    }
  }

  @Override
  public void flush() {
    if (established) {
      transmit(machine.network.windowBytes() - unreadByPeer);
    }
    flushIncomplete |= !unsent.isEmpty();
    if (outputEnding && established && unsent.isEmpty() && peer != null && !cut && !closed) {
      outputEnding = false;
      SimLink other = peer.link;
      peer.pipe.send(0, () -> other.process.post(() -> other.arrive(other::endInput)));
    }
  }

  @Override
  public void endOutput() {
    outputEnding = true;
    flush();
  }

  @Override
  public void setReading(boolean wanted) {
    if (wanted && !reading) {
      process.post(this::readArrivals);
    }
    reading = wanted;
  }

  @Override
  public long unsentBytes() {
    return unsent.size();
  }

  @Override
  public void handOver(Listener next) {
    listener = next;
  }

  @Override
  public void close() {
    if (!closed) {
      transmit(unsent.size());
      abandon(true);
    }
  }

  @Override
  public Endpoint local() {
    if (!established) {
      throw new IllegalStateException("the link is not established");
    }
    return local;
  }

  @Override
  public Endpoint remote() {
    return remote;
  }

  void dial(Listener listener) {
    this.listener = listener;
    Machine server = machine.network.machineAt(remote.host());
    if (server != null) {
      machine.timeline.after(machine.network.latencyNanos(machine, server), () -> knock(server));
    }
    process.schedule(
        CONNECT_TIMEOUT_MILLIS,
        () -> {
          if (!established) {
            end("Connection timed out");
          }
        });
  }

  boolean leadsTo(Machine other) {
    return peer != null && peer.link.machine.equals(other);
  }

  /** Breaks the connection. The peer learns of it once this end has. */
  void cut() {
    if (peer != null) {
      stopCarrying();
      peer.link.stopCarrying();
      process.post(() -> end(RESET));
    }
  }

  /** Closes without sending more. A peer that is not told finds out when it next sends. */
  void abandon(boolean tellPeer) {
    closed = true;
    unsent.consumeTo(unsent.end());
    machine.closed(this);
    if (tellPeer) {
      endPeer(cut ? RESET : "closed by the peer");
    } else if (peer != null) {
      peer.pipe.loseAll();
      // A full window must not keep the peer from ever sending again: TCP would probe it.
      peer.link.unreadByPeer = 0;
      // Nor must a cut of which this end never got to tell.
      peer.link.cut = false;
      peer.link.process.post(peer.link::resumeSending);
    }
  }

  private void knock(Machine server) {
    if (closed) {
      return;
    }
    if (!machine.reaches(server, remote.port()) || !server.reaches(machine, remote.port())) {
      machine.timeline.after(machine.network.retransmitNanos(), () -> knock(server));
      return;
    }
    Function<Link, Listener> acceptor = server.acceptor(remote.port());
    var back = new Pipe(server, machine, remote.port());
    if (acceptor == null) {
      back.send(0, () -> process.post(() -> end(Link.REFUSED)));
      return;
    }
    // As on a socket, a host name gives way to the address.
    remote = new Endpoint(server.address(), remote.port());
    var accepted = new SimLink(server, /* local= */ remote, /* remote= */ local);
    accepted.established = true;
    accepted.peer = new Peer(this, back);
    peer = new Peer(accepted, new Pipe(machine, server, remote.port()));
    back.send(0, () -> process.post(this::connected));
    accepted.process.post(() -> accepted.handOver(acceptor.apply(accepted)));
  }

  private void connected() {
    established = true;
    flush();
    if (!closed && listener != null) {
      listener.connected();
    }
    resumeSending();
  }

  private void transmit(int maxBytes) {
    if (peer == null || cut) {
      return;
    }
    SimLink receiver = peer.link;
    int left = Math.min(maxBytes, unsent.size());
    while (left > 0) {
      int length = machine.network.segmentBytes(left);
      byte[] segment = Arrays.copyOfRange(unsent.array(), unsent.start(), unsent.start() + length);
      unsent.consumeTo(unsent.start() + length);
      unreadByPeer += length;
      left -= length;
      peer.pipe.send(length, () -> receiver.arrived(segment, this));
    }
  }

  private void arrived(byte[] segment, SimLink sender) {
    if (closed) {
      endPeer(RESET);
    } else {
      process.post(() -> arrive(() -> read(segment, sender)));
    }
  }

  private void arrive(Runnable event) {
    arrivals.add(event);
    readArrivals();
  }

  private void readArrivals() {
    while (reading && !arrivals.isEmpty()) {
      arrivals.remove().run();
    }
  }

  private void endInput() {
    if (!closed && !cut && listener != null && !listener.inputEnded()) {
      process.postAfter(1, () -> process.endOfTurn(() -> end("closed by the peer")));
    }
  }

  private void read(byte[] segment, SimLink sender) {
    if (closed || cut || listener == null) {
      return;
    }
    listener.received(segment, 0, segment.length);
    // The array was only lent, and a listener that kept it should be found out.
    Arrays.fill(segment, (byte) '?');
    sender.unreadByPeer -= segment.length;
    if (sender.flushIncomplete) {
      long latency = machine.network.latencyNanos(machine, sender.machine);
      sender.process.postAfter(latency, sender::resumeSending);
    }
  }

  private void resumeSending() {
    if (flushIncomplete && !closed) {
      flush();
      if (unsent.isEmpty() && listener != null) {
        flushIncomplete = false;
        listener.drained();
      }
    }
  }

  private void stopCarrying() {
    if (peer != null && !closed) {
      cut = true;
      peer.pipe.loseAll();
    }
  }

  private void endPeer(String reason) {
    if (peer != null && !peer.link.closed) {
      SimLink other = peer.link;
      peer.pipe.send(0, () -> other.process.post(() -> other.endAfterArrivals(reason)));
    }
  }

  /** As with Netty, a peer's end has all of its bytes read, whether or not they are wanted. */
  private void endAfterArrivals(String reason) {
    while (!arrivals.isEmpty()) {
      arrivals.remove().run();
    }
    end(reason);
  }

  private void end(String reason) {
    if (!closed && listener != null) {
      abandon(true);
      listener.closed(reason);
    }
  }
}
