package io.baton.cluster.membership;

import io.baton.cluster.file.ClusterFile;
import io.baton.cluster.link.Links;
import io.baton.cluster.link.Links.BusLink;
import io.baton.cluster.model.Address;
import io.baton.cluster.model.Claim;
import io.baton.cluster.model.NodeId;
import io.baton.cluster.wire.Message;
import io.baton.cluster.wire.Packet;
import io.baton.protocol.SlotSet;
import io.baton.runtime.Clock;
import io.baton.runtime.Dialer;
import io.baton.runtime.Link;
import io.baton.runtime.Scheduler;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/** Wires the parts that keep the topology up to date, and runs their timers. */
public final class Bus {
  public static final long TICK_MILLIS = 100;
  private static final long MIN_SILENCE_MILLIS = 60_000;

  /** Hears what concerns failover and pub/sub, which are built on the bus. */
  public interface Listener {
    void tick();

    /** Follows each heartbeat of a member, once the topology has taken it in. */
    void heartbeat(Member sender, Message.Header header);

    void notice(Member sender, Message.Notice notice);

    /** A member has sent a packet that is not a {@link Message}. */
    void packet(BusLink link, Member sender, Packet packet);

    /** A member has become failed, by this node's count or by another node's FAIL message. */
    void memberFailed(Member member);

    /** Another node says that it has this claim on record for this node. */
    void claimOnRecord(Claim claim);
  }

  private final ClusterHost host;
  private final Listener listener;
  private final Clock clock;
  private final Scheduler scheduler;
  private final RandomGenerator random;
  private final Logger log;
  private final Topology topology;
  private final Ownership ownership;
  private final Epochs epochs;
  private final Roster roster;
  private final Presence presence;
  private final Composer composer;
  private final Links links;
  private final Pinger pinger;
  private final Handshakes handshakes;
  private final FailureDetector failures;
  private final Shards shards;
  private final Inbox inbox;
  private final Persistence persistence;
  private boolean running;
  private Scheduler.@Nullable Timer nextTick;
  private Scheduler.@Nullable Timer nextFlush;

  /** Restores a node from its cluster file, or creates one if there is none. */
  public Bus(
      @Nullable ClusterFile file,
      Address listening,
      ClusterHost host,
      Listener listener,
      Clock clock,
      Scheduler scheduler,
      Dialer dialer,
      RandomGenerator random,
      Logger log) {
    NodeId id = file == null ? NodeId.random(random) : file.myself().id();
    String ip = file == null ? "" : file.myself().address().ip();
    Member myself = new Member(id, true, listening.withIp(ip), new Contact(clock));
    this.host = host;
    this.listener = listener;
    this.clock = clock;
    this.scheduler = scheduler;
    this.random = random;
    this.log = log;
    topology = new Topology(myself, this::changed);
    ownership = new Ownership(topology, host);
    persistence = new Persistence(topology, ownership, host, this::flushSoon);
    epochs = new Epochs(topology, ownership, host, log);
    roster = new Roster(topology, ownership, host, clock, log);
    presence = new Presence(myself, roster);
    Gossip gossip = new Gossip(topology, roster, clock, random);
    composer = new Composer(topology, roster, presence, gossip, host);
    links =
        new Links(new TopologyPeers(topology), dialer, clock, log, host.security(), new Receiver());
    pinger = new Pinger(topology, ownership, gossip, composer, links, host);
    handshakes = new Handshakes(topology, roster, pinger, clock, log);
    failures =
        new FailureDetector(topology, roster, composer, host, clock, log, this::memberFailed);
    shards = new Shards(topology, ownership, roster, host, log);
    inbox =
        new Inbox(
            topology,
            ownership,
            epochs,
            roster,
            presence,
            gossip,
            failures,
            handshakes,
            composer,
            shards,
            listener,
            this::flushSoon);
    if (file == null) {
      myself.shardId = NodeId.random(random);
    } else {
      persistence.restore(file, clock);
    }
  }

  public Topology topology() {
    return topology;
  }

  public Ownership ownership() {
    return ownership;
  }

  public Epochs epochs() {
    return epochs;
  }

  public Roster roster() {
    return roster;
  }

  public Shards shards() {
    return shards;
  }

  public Composer composer() {
    return composer;
  }

  public Persistence persistence() {
    return persistence;
  }

  public Links links() {
    return links;
  }

  public ClusterHost host() {
    return host;
  }

  public Clock clock() {
    return clock;
  }

  public RandomGenerator random() {
    return random;
  }

  public Logger log() {
    return log;
  }

  /** Tells the host whom this node replicates, runs a task, and then sends the first pings. */
  public void start(Runnable beforeFirstTick) {
    running = true;
    Member myself = topology.myself();
    if (!myself.primary) {
      host.primaryChanged(topology.primaryOf(myself));
    }
    beforeFirstTick.run();
    tick();
  }

  public void close() {
    running = false;
    if (nextTick != null) {
      nextTick.cancel();
    }
    if (nextFlush != null) {
      nextFlush.cancel();
    }
    persistence.close();
    links.closeAll();
  }

  public Link.Listener accept(Link link) {
    BusLink accepted = links.accept(link);
    if (!running) {
      accepted.close();
    }
    return accepted;
  }

  public boolean meet(String ip, int port, int busPort) {
    flushSoon();
    return handshakes.begin(new Address(ip, port, busPort), /* initiator= */ true);
  }

  public void reset(boolean newIdentity) {
    roster.stopReplicating(NodeId.random(random));
    handshakes.abandonAll();
    ownership.unassign(SlotSet.ALL);
    roster.forgetEveryone();
    if (newIdentity) {
      epochs.reset();
      persistence.setLastVoteEpoch(0);
      topology.myself().shardId = NodeId.random(random);
      topology.renew(NodeId.random(random));
    }
  }

  public void configure(BusOptions options) {
    presence.configure(options);
  }

  public String describe(Member member, String ip, int port) {
    return NodeLines.forClients(topology, member, ip, port);
  }

  public int failureReports(Member member) {
    return failures.countReports(member);
  }

  public boolean majorityKnowsMyClaim() {
    return pinger.majorityKnowsMyClaim();
  }

  /** Sends the pings and starts the save that are due, on the next turn. */
  public void flushSoon() {
    if (running && nextFlush == null) {
      nextFlush = scheduler.schedule(0, this::flushAsScheduled);
    }
  }

  /** Stands in for the inbox, which can be made only after the links. */
  private final class Receiver implements Links.Receiver {
    @Override
    public void received(BusLink link, Packet packet) {
      inbox.received(link, packet);
    }

    @Override
    public void reachedInstead(BusLink link, NodeId other) {
      inbox.reachedInstead(link, other);
    }
  }

  private void memberFailed(Member member) {
    listener.memberFailed(member);
    if (member.isVoter()) {
      flushSoon();
    }
  }

  private void changed() {
    persistence.changed();
  }

  private void tick() {
    nextTick = scheduler.schedule(TICK_MILLIS, this::tick);
    failures.tick();
    listener.tick();
    epochs.tick();
    links.reviewAdmissions(host.nodeTimeoutMillis());
    links.closeSilent(Math.max(MIN_SILENCE_MILLIS, 2 * host.nodeTimeoutMillis()));
    flush();
  }

  private void flushAsScheduled() {
    nextFlush = null;
    flush();
  }

  private void flush() {
    pinger.tendMembers();
    handshakes.tend(host.nodeTimeoutMillis());
    persistence.flush();
  }
}
