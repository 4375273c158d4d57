package io.baton.cluster;

import io.baton.cluster.failover.Failover;
import io.baton.cluster.file.ClusterFile;
import io.baton.cluster.file.ClusterFileException;
import io.baton.cluster.file.ClusterFileParser;
import io.baton.cluster.link.LinkReport;
import io.baton.cluster.link.Links.BusLink;
import io.baton.cluster.membership.Bus;
import io.baton.cluster.membership.BusOptions;
import io.baton.cluster.membership.ClusterHost;
import io.baton.cluster.membership.Member;
import io.baton.cluster.membership.Topology;
import io.baton.cluster.model.Address;
import io.baton.cluster.model.Claim;
import io.baton.cluster.model.NodeId;
import io.baton.cluster.pubsub.Interests;
import io.baton.cluster.pubsub.Relay;
import io.baton.cluster.wire.BusTraffic;
import io.baton.cluster.wire.Message;
import io.baton.cluster.wire.Packet;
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
  private final Bus bus;
  private final Topology topology;
  private final Interests interests;
  private final Relay relay;
  private final Failover failover;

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
    Address listening = new Address("", clientPort, busPort);
    bus = new Bus(file, listening, host, new Listener(), clock, scheduler, dialer, random, log);
    topology = bus.topology();
    interests = new Interests(clock, scheduler);
    relay = new Relay(bus, interests, scheduler);
    failover = new Failover(bus);
  }

  public void start() {
    bus.start(failover::start);
  }

  /** Stops for good. Changes not yet saved are dropped, and their callbacks never run. */
  public void close() {
    bus.close();
  }

  /** Takes a connection to the bus port. */
  public Link.Listener accept(Link link) {
    return bus.accept(link);
  }

  public Failover failover() {
    return failover;
  }

  public Topology topology() {
    return topology;
  }

  /** Changes what this node announces, before or after it has started. */
  public void configure(BusOptions options) {
    bus.configure(options);
  }

  /** How many other members are believed without a password or the bus secret. */
  public int unauthenticatedMembers() {
    return bus.links().countWithoutSecret(topology().unauthenticatedMembers());
  }

  /** The open links with members. */
  public List<LinkReport> links() {
    return bus.links().report();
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
    return bus.links().traffic();
  }

  /** A member's replication offset, as of its last heartbeat if it is not this node. */
  public long replicationOffset(Member member) {
    return member.isMyself() ? bus.host().replicationOffset() : member.replicationOffset();
  }

  /** A member's line of CLUSTER NODES, with the IP and client port to show for it. */
  public String describe(Member member, String ip, int port) {
    return bus.describe(member, ip, port);
  }

  /** Whether a proxy would miss the keyspace events of a member that was given slots now. */
  public boolean awaitsListenersOn(NodeId id) {
    Member member = topology.member(id);
    return member != null && bus.host().awaitsListenersOn(member);
  }

  /** How many other primaries with slots have lately reported a member as failing. */
  public int failureReports(Member member) {
    return bus.failureReports(member);
  }

  /** Starts to meet a node. Returns false if too many meetings are under way. */
  public boolean meet(String ip, int port, int busPort) {
    return bus.meet(ip, port, busPort);
  }

  /** Makes slots this primary's, at its present epoch. */
  public void addSlots(SlotSet slots) {
    bus.ownership().claim(slots, 0);
  }

  /** Leaves slots with no owner in this node's view, until some node's heartbeat claims them. */
  public void unassign(SlotSet slots) {
    bus.ownership().unassign(slots);
  }

  /** Makes this node a primary that has no slots and knows no other node. */
  public void reset(boolean newIdentity) {
    bus.reset(newIdentity);
  }

  /** Raises this node's epoch. */
  public void setConfigEpoch(long epoch) {
    bus.ownership().claim(SlotSet.EMPTY, epoch);
  }

  /** Makes this node, which must have no slots, a replica of another primary. */
  public void replicate(Member primary) {
    if (primary.isMyself() || !primary.isPrimary() || !topology.mySlots().isEmpty()) {
      throw new IllegalArgumentException("cannot replicate " + primary);
    }
    bus.roster().replicate(primary);
  }

  /** Makes this replica the primary of a new shard, with no slots. */
  public void stopReplicating() {
    bus.roster().stopReplicating(NodeId.random(bus.random()));
  }

  /** Has the whole cluster forget a member, which must not be this node or its primary. */
  public void forget(Member member) {
    if (member.isMyself() || member.id().equals(topology.myself().primaryId())) {
      throw new IllegalArgumentException("cannot forget " + member);
    }
    bus.roster().forget(member);
  }

  /** Whether a node was forgotten so recently that it may not come back by itself. */
  public boolean wasJustForgotten(NodeId id) {
    return bus.roster().isBanned(id);
  }

  /**
   * Stops claiming these of my slots, until {@link #claim}, {@link #disown} or a restart. They stay
   * mine in the file, and are never reported lost.
   */
  public void withhold(SlotSet slots) {
    bus.ownership().withhold(slots);
  }

  /** Returns a new current epoch, above the old one and the given one. My own epoch stays. */
  public long reserveEpoch(long above) {
    return bus.epochs().reserve(above);
  }

  /** Gives this primary an epoch above all that it knows. The task never runs if it steps down. */
  public void raiseEpoch(Runnable then) {
    bus.epochs().raise(then);
  }

  /** Raises the current epoch to at least this. */
  public void observeEpoch(long epoch) {
    topology.observeEpoch(epoch);
  }

  /** Makes slots mine and claims them, at the given epoch or at my own if that is higher. */
  public void claim(SlotSet slots, long epoch) {
    bus.ownership().claim(slots, epoch);
  }

  /** Gives up slots. Those that nobody claims pass to the successor. */
  public void disown(SlotSet slots, NodeId successor) {
    bus.ownership().disown(slots, successor);
  }

  /**
   * Takes another member's claim as a third node would report it: this node loses no keys by it.
   */
  public void learnClaim(NodeId id, Claim claim) {
    Member member = topology.member(id);
    if (member != null && !member.isMyself()) {
      bus.shards().hearSecondHand(member, claim);
    }
  }

  /**
   * Whether most primaries that own slots, counting this node, have answered a ping that carried my
   * present claim.
   */
  public boolean majorityKnowsMyClaim() {
    return bus.majorityKnowsMyClaim();
  }

  /**
   * Keeps a value in the cluster file, or removes it if null. Name and value are printable ASCII,
   * with no space or quotation mark.
   */
  public void setNote(String name, @Nullable String value) {
    bus.persistence().setNote(name, value);
  }

  public boolean notesMoves() {
    return bus.persistence().notesMoves();
  }

  /** A live view of the notes. */
  public SortedMap<String, String> notes() {
    return bus.persistence().notes();
  }

  /** Runs a task once a cluster file with the present state is durable. */
  public void save(Runnable whenDurable) {
    bus.persistence().save(whenDurable);
  }

  private final class Listener implements Bus.Listener {
    @Override
    public void tick() {
      relay.tick();
      failover.tick();
    }

    @Override
    public void heartbeat(Member sender, Message.Header header) {
      failover.heardFrom(sender, header);
    }

    @Override
    public void notice(Member sender, Message.Notice notice) {
      failover.hear(sender, notice);
    }

    @Override
    public void packet(BusLink link, Member sender, Packet packet) {
      if (packet instanceof Packet.Register register) {
        failover.registers().hear(link, sender, register);
      } else {
        relay.receive(link, sender, packet);
      }
    }

    @Override
    public void memberFailed(Member member) {
      failover.memberFailed(member);
    }

    @Override
    public void claimOnRecord(Claim claim) {
      failover.recoverPromotion(claim);
    }
  }
}
