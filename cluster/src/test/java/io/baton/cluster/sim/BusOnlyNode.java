package io.baton.cluster.sim;

import static io.baton.simulator.Timeline.MICROSECOND;
import static io.baton.simulator.Timeline.MILLISECOND;

import io.baton.cluster.Cluster;
import io.baton.cluster.FakeFailoverHost;
import io.baton.cluster.file.ClusterFileException;
import io.baton.cluster.link.BusSecurity;
import io.baton.cluster.membership.BusOptions;
import io.baton.cluster.membership.ClusterHost;
import io.baton.cluster.membership.FailoverHost;
import io.baton.cluster.membership.Member;
import io.baton.protocol.SlotSet;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import io.baton.runtime.Scheduler;
import io.baton.simulator.Timeline;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.helpers.NOPLogger;

/**
 * The production bus with no data behind it, on a perfect network, so that a thousand fit in one
 * process. Computing takes no simulated time.
 */
final class BusOnlyNode implements ClusterHost, Scheduler {
  static final int PORT = 6379;
  static final int BUS_PORT = 16379;
  static final long NODE_TIMEOUT_MILLIS = 2000;
  private static final long LATENCY = 250 * MICROSECOND;
  private static final long SAVE_TIME = 5 * MILLISECOND;

  /** IPv4 and TCP with timestamps. */
  private static final int PACKET_HEADER_BYTES = 52;

  private final Endpoint endpoint;
  private final Timeline timeline;
  private final Map<String, BusOnlyNode> byIp;
  private final FailoverHost shard = new FakeFailoverHost(/* automatic= */ true);
  final Cluster cluster;
  private boolean up;

  /** What it has sent, with a header for each write, and an ACK for each answer that it got. */
  long wireBytes;

  BusOnlyNode(
      String ip, String file, BusOptions options, Timeline timeline, Map<String, BusOnlyNode> byIp)
      throws ClusterFileException {
    this.endpoint = new Endpoint(ip, BUS_PORT);
    this.timeline = timeline;
    this.byIp = byIp;
    cluster =
        new Cluster(
            file,
            PORT,
            BUS_PORT,
            this,
            timeline,
            this,
            this::dial,
            timeline.random(),
            NOPLogger.NOP_LOGGER);
    cluster.configure(options);
  }

  void start() {
    up = true;
    cluster.start();
  }

  /** As when its process is killed: the kernel closes its connections. */
  void crash() {
    up = false;
    cluster.close();
  }

  private Link dial(Endpoint address, Link.Listener listener) {
    BusOnlyNode target = Objects.requireNonNull(byIp.get(address.host()));
    End near = new End(target, /* dialled= */ true);
    near.listener = listener;
    if (target.up) {
      End far = target.new End(this, /* dialled= */ false);
      near.peer = far;
      far.peer = near;
      far.listener = target.cluster.accept(far);
    } else {
      timeline.after(2 * LATENCY, near::hearClose);
    }
    return near;
  }

  @Override
  public void endOfTurn(Runnable task) {
    timeline.after(0, task);
  }

  @Override
  public Timer schedule(long delayMillis, Runnable task) {
    AtomicBoolean cancelled = new AtomicBoolean();
    // Timers fire on whole milliseconds, so a burst of packets is handled in one turn.
    timeline.after(
        delayMillis * MILLISECOND + Math.floorMod(-timeline.nanos(), MILLISECOND),
        () -> {
          if (!cancelled.get()) {
            task.run();
          }
        });
    return () -> cancelled.set(true);
  }

  @Override
  public FailoverHost failover() {
    return shard;
  }

  @Override
  public BusSecurity security() {
    return BusSecurity.OPEN;
  }

  @Override
  public long nodeTimeoutMillis() {
    return NODE_TIMEOUT_MILLIS;
  }

  @Override
  public long replicationOffset() {
    return 1;
  }

  @Override
  public boolean mayChangeEpoch() {
    return true;
  }

  @Override
  public void saveClusterFile(String text, Runnable whenDurable) {
    timeline.after(SAVE_TIME, whenDurable);
  }

  @Override
  public void slotsLost(SlotSet slots) {}

  @Override
  public void primaryChanged(@Nullable Member primary) {}

  @Override
  public void published(boolean sharded, byte[] channel, byte[] payload) {}

  private final class End implements Link {
    private final BusOnlyNode other;
    private final boolean dialled;
    private @Nullable Listener listener;
    private @Nullable End peer;

    End(BusOnlyNode other, boolean dialled) {
      this.other = other;
      this.dialled = dialled;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
      End receiver = peer;
      if (receiver != null) {
        wireBytes += PACKET_HEADER_BYTES + length;
        // No copy is needed, for the bus never changes a packet that it has written.
        timeline.after(LATENCY, () -> receiver.hear(bytes, offset, length));
      }
    }

    private void hear(byte[] bytes, int offset, int length) {
      if (listener != null) {
        wireBytes += dialled ? PACKET_HEADER_BYTES : 0;
        listener.received(bytes, offset, length);
      }
    }

    private void hearClose() {
      Listener last = listener;
      listener = null;
      peer = null;
      if (last != null) {
        last.closed("reset");
      }
    }

    @Override
    public void flush() {}

    @Override
    public long unsentBytes() {
      return 0;
    }

    @Override
    public void handOver(Listener next) {
      listener = next;
    }

    @Override
    public void close() {
      if (peer != null) {
        timeline.after(LATENCY, peer::hearClose);
      }
      listener = null;
      peer = null;
    }

    @Override
    public Endpoint local() {
      return endpoint;
    }

    @Override
    public Endpoint remote() {
      return other.endpoint;
    }
  }
}
