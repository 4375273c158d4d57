package io.baton.cluster;

import io.baton.cluster.file.ClusterFileException;
import io.baton.cluster.link.BusSecurity;
import io.baton.cluster.membership.BusOptions;
import io.baton.cluster.membership.ClusterHost;
import io.baton.cluster.membership.FailoverHost;
import io.baton.cluster.membership.Member;
import io.baton.cluster.membership.Topology;
import io.baton.cluster.model.Claim;
import io.baton.cluster.model.NodeId;
import io.baton.protocol.SlotSet;
import io.baton.runtime.Clock;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import io.baton.runtime.Scheduler;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.slf4j.helpers.NOPLogger;

/** Clusters on a simulated clock, network and disk. A packet takes 1 to 3 ms, a save 5 ms. */
public final class FakeNetwork implements Clock, Scheduler {
  public static final long NODE_TIMEOUT = 15_000;
  public static final int PORT = 7000;
  public static final int BUS_PORT = 17000;

  private record Event(long time, long order, Runnable task) {}

  private final PriorityQueue<Event> events =
      new PriorityQueue<>(Comparator.comparingLong(Event::time).thenComparingLong(Event::order));
  private final Set<List<Node>> cuts = new HashSet<>();
  private final Random random;
  private long now;
  private long order;
  public final List<Node> nodes = new ArrayList<>();

  public FakeNetwork(long seed) {
    random = new Random(seed);
  }

  @Override
  public long wallMillis() {
    return 1_800_000_000_000L + now;
  }

  @Override
  public long nanos() {
    return now * 1_000_000;
  }

  @Override
  public void endOfTurn(Runnable task) {
    schedule(0, task);
  }

  @Override
  public Timer schedule(long delayMillis, Runnable task) {
    Event event = new Event(now + delayMillis, order++, task);
    events.add(event);
    return () -> events.remove(event);
  }

  public void run(long millis) {
    long end = now + millis;
    while (step(end)) {}
    now = end;
  }

  /** Runs until the condition holds, and fails if that takes longer in simulated time. */
  public void within(long millis, BooleanSupplier condition) {
    long end = now + millis;
    while (!condition.getAsBoolean()) {
      if (!step(end)) {
        throw new AssertionError("not within " + millis + " ms");
      }
    }
  }

  private boolean step(long end) {
    if (events.isEmpty() || events.peek().time() > end) {
      return false;
    }
    Event event = events.poll();
    now = event.time();
    event.task().run();
    return true;
  }

  public Node add() {
    Node node = new Node("10.0.0." + (nodes.size() + 1));
    nodes.add(node);
    node.start();
    return node;
  }

  /** Primaries at epochs 1, 2, ..., with 100 slots each from slot 0 up, that know each other. */
  public List<Node> form(int count) {
    for (int i = 0; i < count; i++) {
      Node node = add();
      node.cluster.addSlots(SlotSet.range(100 * i, 100 * i + 99));
      node.cluster.setConfigEpoch(i + 1);
      if (i > 0) {
        node.meet(nodes.getFirst());
      }
    }
    run(200);
    return List.copyOf(nodes);
  }

  /** From now on, whatever passes between the two is lost without a sign. */
  public void cut(Node one, Node other) {
    cuts.add(List.of(one, other));
    cuts.add(List.of(other, one));
  }

  /** Ends all cuts. Links that lost something are reset. */
  public void heal() {
    cuts.clear();
    for (Node node : nodes) {
      node.ends.stream().filter(end -> end.lostBytes > 0).toList().forEach(End::reset);
    }
  }

  public final class Node implements ClusterHost {
    private final FailoverHost failover = new FakeFailoverHost(/* automatic= */ false);

    private final List<End> ends = new ArrayList<>();
    public final List<String> primaries = new ArrayList<>();
    public String ip;
    BusOptions options = BusOptions.DEFAULT;
    public BusSecurity security = BusSecurity.OPEN;
    public Cluster cluster;
    public String file;
    boolean up;
    public boolean mayChangeEpoch = true;
    public boolean diskStalled;
    public long offset;
    public int saves;
    public int dials;
    public SlotSet lost = SlotSet.EMPTY;

    Node(String ip) {
      this.ip = ip;
    }

    @Override
    public FailoverHost failover() {
      return failover;
    }

    public void load() {
      try {
        FakeNetwork net = FakeNetwork.this;
        cluster =
            new Cluster(
                file, PORT, BUS_PORT, this, net, net, this::dial, random, NOPLogger.NOP_LOGGER);
        cluster.configure(options);
      } catch (ClusterFileException e) {
        throw new AssertionError(e);
      }
    }

    public void start() {
      load();
      resume();
    }

    public void resume() {
      up = true;
      cluster.start();
    }

    public void crash() {
      up = false;
      cluster.close();
    }

    public void restart() {
      crash();
      start();
    }

    public void configure(BusOptions newOptions) {
      options = newOptions;
      cluster.configure(options);
    }

    boolean answersTo(String host) {
      return host.equals(ip) || host.equals(options.profile().hostname());
    }

    public void meet(Node other) {
      cluster.meet(other.ip, PORT, BUS_PORT);
    }

    public Topology topology() {
      return cluster.topology();
    }

    public NodeId id() {
      return topology().myself().id();
    }

    public Claim claim() {
      return topology().myself().claim();
    }

    public Member view(Node other) {
      return topology().member(other.id());
    }

    public NodeId owner(int slot) {
      Member owner = topology().owner(slot);
      return owner == null ? null : owner.id();
    }

    public Link dial(Endpoint endpoint, Link.Listener listener) {
      dials++;
      Node target =
          nodes.stream()
              .filter(node -> node.up && node.answersTo(endpoint.host()))
              .findAny()
              .orElse(null);
      End near = new End(this, target == null ? endpoint.host() : target.ip);
      near.listener = listener;
      if (target == null) {
        schedule(1, near::hearClose);
      } else {
        End far = new End(target, ip);
        near.peer = far;
        far.peer = near;
        far.listener = target.cluster.accept(far);
      }
      return near;
    }

    @Override
    public BusSecurity security() {
      return security;
    }

    @Override
    public long nodeTimeoutMillis() {
      return NODE_TIMEOUT;
    }

    @Override
    public long replicationOffset() {
      return offset;
    }

    @Override
    public boolean mayChangeEpoch() {
      return mayChangeEpoch;
    }

    @Override
    public void saveClusterFile(String text, Runnable whenDurable) {
      saves++;
      finishSave(cluster, text, whenDurable);
    }

    private void finishSave(Cluster saver, String text, Runnable whenDurable) {
      schedule(
          5,
          () -> {
            if (!up || !saver.equals(cluster)) {
              return;
            }
            if (diskStalled) {
              finishSave(saver, text, whenDurable);
            } else {
              file = text;
              whenDurable.run();
            }
          });
    }

    @Override
    public void published(boolean sharded, byte[] channel, byte[] payload) {}

    @Override
    public void slotsLost(SlotSet slots) {
      lost = lost.union(slots);
    }

    @Override
    public void primaryChanged(Member primary) {
      primaries.add(primary == null ? "none" : primary.clientEndpoint().toString());
    }
  }

  private final class End implements Link {
    private final Node node;
    private final String remoteIp;
    private Listener listener;
    private End peer;
    private boolean closed;
    private long lastArrival;
    private long lostBytes;

    End(Node node, String remoteIp) {
      this.node = node;
      this.remoteIp = remoteIp;
      node.ends.add(this);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
      byte[] copy = Arrays.copyOfRange(bytes, offset, offset + length);
      deliver(length, () -> peer.listener.received(copy, 0, length));
    }

    private void deliver(int length, Runnable arrival) {
      if (closed || peer == null) {
        return;
      }
      if (cuts.contains(List.of(node, peer.node))) {
        lostBytes += length;
        return;
      }
      lastArrival = Math.max(lastArrival, now + random.nextInt(1, 4));
      schedule(
          lastArrival - now,
          () -> {
            if (!peer.closed) {
              arrival.run();
            }
          });
    }

    @Override
    public void flush() {}

    @Override
    public long unsentBytes() {
      return lostBytes;
    }

    @Override
    public void handOver(Listener next) {
      listener = next;
    }

    @Override
    public void close() {
      deliver(1, () -> peer.hearClose());
      closed = true;
    }

    private void reset() {
      lostBytes = 0;
      hearClose();
      peer.hearClose();
    }

    private void hearClose() {
      if (!closed) {
        closed = true;
        listener.closed("reset");
      }
    }

    @Override
    public Endpoint local() {
      return new Endpoint(node.ip, BUS_PORT);
    }

    @Override
    public Endpoint remote() {
      return new Endpoint(remoteIp, BUS_PORT);
    }
  }
}
