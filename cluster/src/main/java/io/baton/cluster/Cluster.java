package io.baton.cluster;

import io.baton.cluster.Links.BusLink;
import io.baton.protocol.SlotSet;
import io.baton.runtime.Clock;
import io.baton.runtime.Dialer;
import io.baton.runtime.Link;
import io.baton.runtime.Scheduler;
import java.util.List;
import java.util.SortedMap;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/**
 * One node's part in the cluster bus.
 *
 * <p>A call changes the {@link Topology} at once, and does no more than that. Telling other nodes
 * and saving the file follow on the next turn, so calls are cheap enough to make while clients are
 * held.
 */
public final class Cluster {
  static final long TICK_MILLIS = 100;
  private static final long MIN_SILENCE_MILLIS = 60_000;

  private final ClusterHost host;
  private final Scheduler scheduler;
  private final RandomGenerator random;
  private final Topology topology;
  private final Ownership ownership;
  private final Epochs epochs;
  private final Roster roster;
  private final Presence presence;
  private final Links links;
  private final Interests interests;
  private final Relay relay;
  private final Pinger pinger;
  private final Handshakes handshakes;
  private final FailureDetector failures;
  private final Shards shards;
  private final Failover failover;
  private final Inbox inbox;
  private final Persistence persistence;
  private boolean running;
  private Scheduler.@Nullable Timer nextTick;
  private Scheduler.@Nullable Timer nextFlush;

  /**
   * Restores a node from the text of its cluster file, or creates one if that is null or empty.
   * Nothing is sent or scheduled before {@link #start}.
   */
  public Cluster(
      @Nullable String savedFile,
      int clientPort,
      int busPort,
      ClusterHost host,
      Clock clock,
      Scheduler scheduler,
      Dialer dialer,
      RandomGenerator random,
      Logger log)
      throws ClusterFileException {
    ClusterFile file =
        savedFile == null || savedFile.isEmpty() ? null : ClusterFileParser.parse(savedFile);
    NodeId id = file == null ? NodeId.random(random) : file.myself().id();
    String ip = file == null ? "" : file.myself().address().ip();
    Member myself = new Member(id, true, new Address(ip, clientPort, busPort), new Contact(clock));
    this.host = host;
    this.scheduler = scheduler;
    this.random = random;
    topology = new Topology(myself, this::changed);
    ownership = new Ownership(topology, host);
    persistence = new Persistence(topology, ownership, host, this::flushSoon);
    epochs = new Epochs(topology, ownership, host, log);
    roster = new Roster(topology, ownership, host, clock, log);
    presence = new Presence(myself, roster);
    Gossip gossip = new Gossip(topology, roster, clock, random);
    Composer composer = new Composer(topology, roster, presence, gossip, host);
    links = new Links(topology, dialer, clock, log, host.security(), new Receiver());
    interests = new Interests(clock, scheduler);
    relay = new Relay(topology, composer, interests, host, clock, scheduler);
    pinger = new Pinger(topology, ownership, gossip, composer, links, host);
    handshakes = new Handshakes(topology, roster, pinger, clock, log);
    failures =
        new FailureDetector(topology, roster, composer, host, clock, log, this::memberFailed);
    shards = new Shards(topology, ownership, roster, host, log);
    failover =
        new Failover(
            new Bus(
                topology,
                ownership,
                epochs,
                roster,
                composer,
                persistence,
                host,
                clock,
                random,
                log),
            shards,
            this::flushSoon);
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
            failover,
            this::flushSoon);
    if (file == null) {
      myself.shardId = NodeId.random(random);
    } else {
      persistence.restore(file, clock);
    }
  }

  public void start() {
    running = true;
    Member myself = topology.myself();
    if (!myself.primary) {
      host.primaryChanged(topology.primaryOf(myself));
    }
    failover.start();
    tick();
  }

  /** Stops for good. Changes not yet saved are dropped, and their callbacks never run. */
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

  /** Takes a connection to the bus port. */
  public Link.Listener accept(Link link) {
    BusLink accepted = links.accept(link);
    if (!running) {
      accepted.close();
    }
    return accepted;
  }

  public Failover failover() {
    return failover;
  }

  public Topology topology() {
    return topology;
  }

  /** Changes what this node announces, before or after it has started. */
  public void configure(BusOptions options) {
    presence.configure(options);
  }

  /** The open links with members. */
  public List<LinkReport> links() {
    return links.report();
  }

  /** Passes a message on to other nodes' subscribers: in this shard only, if it is sharded. */
  public void publish(boolean sharded, byte[] channel, byte[] payload) {
    relay.publish(new Packet.Publication(sharded, channel, payload));
  }

  /** Takes this node's subscriptions, so that it is sent their messages. */
  public Interests interests() {
    return interests;
  }

  public BusTraffic traffic() {
    return links.traffic();
  }

  /** A member's replication offset, as of its last heartbeat if it is not this node. */
  public long replicationOffset(Member member) {
    return member.isMyself() ? host.replicationOffset() : member.replicationOffset;
  }

  /** A member's line of CLUSTER NODES, with the IP and client port to show for it. */
  public String describe(Member member, String ip, int port) {
    Address shown = new Address(Address.fits(ip) ? ip : "", port, member.address.busPort());
    return NodeLine.of(topology, member, shown, member.owned).forClients(member)
        + (member.isMyself() ? OpenSlots.words(topology.openSlots().all()) : "");
  }

  /** How many other primaries with slots have lately reported a member as failing. */
  public int failureReports(Member member) {
    return failures.countReports(member);
  }

  /** Starts to meet a node. Returns false if too many meetings are under way. */
  public boolean meet(String ip, int port, int busPort) {
    flushSoon();
    return handshakes.begin(new Address(ip, port, busPort), /* initiator= */ true);
  }

  /** Makes slots this primary's, at its present epoch. */
  public void addSlots(SlotSet slots) {
    ownership.claim(slots, 0);
  }

  /** Leaves slots with no owner in this node's view, until some node's heartbeat claims them. */
  public void unassign(SlotSet slots) {
    ownership.unassign(slots);
  }

  /** Makes this node a primary that has no slots and knows no other node. */
  public void reset(boolean newIdentity) {
    stopReplicating();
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

  /** Raises this node's epoch. */
  public void setConfigEpoch(long epoch) {
    ownership.claim(SlotSet.EMPTY, epoch);
  }

  /** Makes this node, which must have no slots, a replica of another primary. */
  public void replicate(Member primary) {
    if (primary.isMyself() || !primary.primary || !topology.mySlots().isEmpty()) {
      throw new IllegalArgumentException("cannot replicate " + primary);
    }
    roster.replicate(primary);
  }

  /** Makes this replica the primary of a new shard, with no slots. */
  public void stopReplicating() {
    roster.stopReplicating(NodeId.random(random));
  }

  /** Has the whole cluster forget a member, which must not be this node or its primary. */
  public void forget(Member member) {
    if (member.isMyself() || member.id().equals(topology.myself().primaryId)) {
      throw new IllegalArgumentException("cannot forget " + member);
    }
    roster.forget(member);
  }

  /** Whether a node was forgotten so recently that it may not come back by itself. */
  public boolean wasJustForgotten(NodeId id) {
    return roster.isBanned(id);
  }

  /**
   * Stops claiming these of my slots, until {@link #claim}, {@link #disown} or a restart. They stay
   * mine in the file, and are never reported lost.
   */
  public void withhold(SlotSet slots) {
    ownership.withhold(slots);
  }

  /** Returns a new current epoch, above the old one and the given one. My own epoch stays. */
  public long reserveEpoch(long above) {
    return epochs.reserve(above);
  }

  /** Gives this primary an epoch above all that it knows. The task never runs if it steps down. */
  public void raiseEpoch(Runnable then) {
    epochs.raise(then);
  }

  /** Raises the current epoch to at least this. */
  public void observeEpoch(long epoch) {
    topology.observeEpoch(epoch);
  }

  /** Makes slots mine and claims them, at the given epoch or at my own if that is higher. */
  public void claim(SlotSet slots, long epoch) {
    ownership.claim(slots, epoch);
  }

  /** Gives up slots. Those that nobody claims pass to the successor. */
  public void disown(SlotSet slots, NodeId successor) {
    ownership.disown(slots, successor);
  }

  /** Takes hearsay about another member's claim. */
  public void learnClaim(NodeId id, Claim claim) {
    Member member = topology.member(id);
    if (member != null && !member.isMyself()) {
      shards.hearSecondHand(member, claim);
    }
  }

  /**
   * Whether most primaries that own slots, counting this node, have answered a ping that carried my
   * present claim.
   */
  public boolean majorityKnowsMyClaim() {
    return pinger.majorityKnowsMyClaim();
  }

  /**
   * Keeps a value in the cluster file, or removes it if null. Name and value are printable ASCII,
   * with no space or quotation mark.
   */
  public void setNote(String name, @Nullable String value) {
    persistence.setNote(name, value);
  }

  /** A live view of the notes. */
  public SortedMap<String, String> notes() {
    return persistence.notes();
  }

  /** Runs a task once a cluster file with the present state is durable. */
  public void save(Runnable whenDurable) {
    persistence.save(whenDurable);
  }

  private final class Receiver implements BusAdmission.Receiver {
    @Override
    public void received(BusLink link, Packet packet) {
      if (packet instanceof Message message) {
        inbox.receive(link, message);
        return;
      }
      Member sender = link.peer();
      if (sender != null) {
        failures.heardFrom(sender);
        relay.receive(link, sender, packet);
      }
    }

    @Override
    public void reachedInstead(BusLink link, NodeId other) {
      inbox.reachedInstead(link, other);
    }
  }

  /** Runs whenever a member becomes failed, by this node's count or on another's word. */
  private void memberFailed(Member member) {
    failover.memberFailed(member);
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
    relay.tick();
    failover.tick();
    epochs.tick();
    links.reviewAdmissions(host.nodeTimeoutMillis());
    links.closeSilent(Math.max(MIN_SILENCE_MILLIS, 2 * host.nodeTimeoutMillis()));
    flush();
  }

  private void flushSoon() {
    if (running && nextFlush == null) {
      nextFlush = scheduler.schedule(0, this::flushAsScheduled);
    }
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
