package io.baton.cluster.membership;

import io.baton.cluster.model.Address;
import io.baton.cluster.model.Claim;
import io.baton.cluster.model.NodeId;
import io.baton.cluster.model.Profile;
import io.baton.cluster.model.Signal;
import io.baton.protocol.SlotSet;
import io.baton.runtime.Endpoint;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A node of the cluster, as this node knows it now. There is one instance for each. */
public final class Member {
  private final boolean myself;

  final Contact contact;
  final Health health = new Health();

  /** Changes only for this node itself, in a hard reset. */
  NodeId id;

  Address address;
  Profile profile = Profile.NONE;
  NodeId shardId;
  boolean primary = true;
  @Nullable NodeId primaryId;
  long replicationOffset;
  Claim claim = Claim.NONE;
  SlotSet owned = SlotSet.EMPTY;

  boolean heard;

  /** It has proved a password on the bus, and so must do that on every link. */
  boolean authenticated;

  /** As of its last heartbeat. */
  Set<Signal> signals = Set.of();

  /** A primary of its shard that was seen with a higher epoch. */
  @Nullable NodeId successorId;

  /**
   * Orders members by when they were added or last announced, so that gossip knows whom a listener
   * has not been told of. Those from the cluster file have 0.
   */
  long arrival;

  /** When its address last changed. */
  long relocatedAt = Long.MIN_VALUE;

  /** It has not yet answered at a new address. */
  boolean relocating;

  Member(NodeId id, boolean myself, Address address, Contact contact) {
    this.id = id;
    this.myself = myself;
    this.address = address;
    this.contact = contact;
    this.shardId = id;
  }

  public NodeId id() {
    return id;
  }

  public Profile profile() {
    return profile;
  }

  /** Its client port, as other nodes reach it. The host is empty while the address is unknown. */
  public Endpoint clientEndpoint() {
    return new Endpoint(address.ip(), address.port());
  }

  public boolean isMyself() {
    return myself;
  }

  /** Whether a heartbeat of its own has arrived since this node started. */
  public boolean isHeard() {
    return heard;
  }

  public boolean isPrimary() {
    return primary;
  }

  /** Whom it replicates. Null for a primary, and for a replica known only from gossip. */
  public @Nullable NodeId primaryId() {
    return primaryId;
  }

  /** Whether it has said, since this node started, that it runs Baton. */
  public boolean isBaton() {
    return myself || contact.baton;
  }

  /** Whether it is a primary with slots. Majorities are counted among those. */
  public boolean isVoter() {
    return primary && !owned.isEmpty();
  }

  /** Whether it does not answer this node, and is not yet {@linkplain #isFailed failed}. */
  public boolean isSuspected() {
    return health.state == Health.State.SUSPECTED;
  }

  /** Whether most primaries agreed that it does not answer. */
  public boolean isFailed() {
    return health.state == Health.State.FAILED;
  }

  /** Whether it is suspected or failed. */
  public boolean isFailing() {
    return health.state != Health.State.ALIVE;
  }

  /** The shard that it last named. For a replica, {@link Topology#shardOf} is more reliable. */
  public NodeId shardId() {
    return shardId;
  }

  /** Its replication offset, as of its last heartbeat. */
  public long replicationOffset() {
    return replicationOffset;
  }

  /** What its last heartbeat said about failover. */
  public Set<Signal> signals() {
    return signals;
  }

  /** When it was last declared failed. */
  public long failedAt() {
    return health.failedAt;
  }

  public Contact contact() {
    return contact;
  }

  /** Its latest known claim. A replica claims no slots. */
  public Claim claim() {
    return claim;
  }

  @Override
  public String toString() {
    String name = profile.nodename().isEmpty() ? "" : profile.nodename() + ", ";
    return id + " (" + name + clientEndpoint() + ")";
  }
}
