package io.baton.simulator;

import io.baton.runtime.Clock;
import io.baton.runtime.Endpoint;
import io.baton.runtime.FaultPoint;
import io.baton.runtime.Link;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A place on the network that runs one process at a time, and the faults of its connections. */
public abstract class Machine {
  /** The port of the cluster bus, which can be partitioned by itself. */
  public static final int BUS_PORT = 16_379;

  /** The port on which a server takes clients. */
  public static final int PORT = 6379;

  private static final int FIRST_EPHEMERAL_PORT = 32_768;

  protected final Timeline timeline;
  final Network network;
  private final String name;
  private String address;
  private final List<Consumer<FaultPoint>> watchers = new ArrayList<>();
  private final Set<SimLink> links = new LinkedHashSet<>();
  private final Map<Integer, Function<Link, Link.Listener>> acceptors = new HashMap<>();
  private final Set<Machine> unreachable = new HashSet<>();
  private final Set<Machine> unreachableOnBus = new HashSet<>();
  private final MachineClock clock;
  private SimProcess process;
  private long delayMillis;
  private int dialled;

  /** A machine without power neither answers nor refuses. */
  private boolean powered = true;

  @SuppressWarnings("this-escape") // The network only stores the reference.
  protected Machine(String name, World world) {
    this.name = name;
    this.timeline = world.timeline();
    this.network = world.network();
    this.address = network.nextAddress();
    this.clock = new MachineClock(timeline);
    this.process = new SimProcess(timeline, clock);
    network.add(address, this);
  }

  /** Where clients reach the server that runs here. */
  public final Endpoint endpoint() {
    return new Endpoint(address, PORT);
  }

  /** Has a host name lead here, whatever the address. */
  public final void takeName(String hostName) {
    network.name(hostName, this);
  }

  /** For a machine that is down. Nothing answers at its old address afterwards. */
  public final void changeAddress() {
    network.remove(address);
    address = network.nextAddress();
    network.add(address, this);
    note("has the address " + address);
  }

  /** Holds up all that this machine sends to another, but not what it gets from there. */
  public final void blockTo(Machine other) {
    note("cannot reach " + other);
    unreachable.add(other);
  }

  /** Like {@link #blockTo}, for the cluster bus alone. Replication and moves go on. */
  public final void blockBusTo(Machine other) {
    note("cannot reach " + other + " on the bus");
    unreachableOnBus.add(other);
  }

  public final void unblockTo(Machine other) {
    boolean busWasBlocked = unreachableOnBus.remove(other);
    if (unreachable.remove(other) || busWasBlocked) {
      note("reaches " + other + " again");
    }
  }

  public final void partitionFrom(Machine other) {
    blockTo(other);
    other.blockTo(this);
  }

  /**
   * Resets the connections with another machine, losing what is under way. This one hears first.
   */
  public final void cutFrom(Machine other) {
    note("loses its connections with " + other);
    List.copyOf(links).stream().filter(link -> link.leadsTo(other)).forEach(SimLink::cut);
  }

  /** Adds this much latency to all that the machine sends and gets. */
  public final void setDelay(long millis) {
    note("has a network delay of " + millis + " ms");
    delayMillis = millis;
  }

  /** Makes this machine's clock and timers fast by so many parts in a million, or slow. */
  public final void setClockDrift(long ppm) {
    note("has a clock drift of " + ppm + " ppm");
    clock.setDrift(ppm);
  }

  public final Clock clock() {
    return clock;
  }

  /** The next time that a process here reaches this fault point. */
  public final Moment at(FaultPoint point) {
    return at(point.toString(), point::equals);
  }

  /** The next time that a process here reaches a fault point that passes the test. */
  public final Moment at(String what, Predicate<FaultPoint> test) {
    var moment = new Moment(timeline, this + " reaches " + what);
    watch(point -> moment.passIf(test.test(point)));
    return moment;
  }

  /** Shows a watcher every later fault point, under the rules of {@link Moment#then}. */
  public final void watch(Consumer<FaultPoint> watcher) {
    watchers.add(watcher);
  }

  /** Tells the watchers that the process has reached a fault point. */
  protected final void announce(FaultPoint point) {
    List.copyOf(watchers).forEach(watcher -> watcher.accept(point));
  }

  /** Writes a line into the trace. */
  public final void note(String text) {
    timeline.note(name, "* " + text);
  }

  @Override
  public final String toString() {
    return name;
  }

  public final String address() {
    return address;
  }

  public final SimProcess process() {
    return process;
  }

  final long delayMillis() {
    return delayMillis;
  }

  /** Whether packets get through, on a connection that was made to this port. */
  final boolean reaches(Machine other, int port) {
    return other.powered
        && !unreachable.contains(other)
        && (port != BUS_PORT || !unreachableOnBus.contains(other));
  }

  public final void listen(int port, Function<Link, Link.Listener> acceptor) {
    acceptors.put(port, acceptor);
  }

  final @Nullable Function<Link, Link.Listener> acceptor(int port) {
    return acceptors.get(port);
  }

  public final Link dial(Endpoint remote, Link.Listener listener) {
    var link = new SimLink(this, new Endpoint(address, FIRST_EPHEMERAL_PORT + dialled++), remote);
    link.dial(listener);
    return link;
  }

  final void opened(SimLink link) {
    links.add(link);
  }

  final void closed(SimLink link) {
    links.remove(link);
  }

  protected final void startProcess() {
    powered = true;
    process = new SimProcess(timeline, clock);
  }

  /** With power, the kernel still sends what it had taken, and closes the connections. */
  protected final void endProcess(boolean keepsPower) {
    process.kill();
    powered = keepsPower;
    acceptors.clear();
    List.copyOf(links).forEach(link -> link.abandon(keepsPower));
  }
}
