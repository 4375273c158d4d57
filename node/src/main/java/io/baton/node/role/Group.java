package io.baton.node.role;

import static io.baton.node.config.Directives.REPLICAOF;
import static io.baton.node.config.Directives.REPLICA_PRIORITY;

import io.baton.node.call.CommandException;
import io.baton.node.config.Settings;
import io.baton.node.data.Holds.Hold;
import io.baton.node.host.Environment;
import io.baton.node.host.NodePoint;
import io.baton.node.replication.PrimaryLink;
import io.baton.node.replication.Replica;
import io.baton.node.replication.Replication;
import io.baton.node.role.RoleState.State;
import io.baton.node.stream.Position;
import io.baton.node.stream.ReplicationId;
import io.baton.node.sync.SyncMode;
import io.baton.protocol.peer.GroupStatus;
import io.baton.protocol.peer.GroupStatus.Role;
import io.baton.protocol.peer.Promotion;
import io.baton.protocol.peer.StreamEpoch;
import io.baton.protocol.resp.ErrorCode;
import io.baton.runtime.Endpoint;
import io.baton.runtime.FaultPoints;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/**
 * A standalone node's place in its group. A switchover or the controller makes it a member, and
 * from then on its group file records each change of role, with an epoch that only grows.
 */
public final class Group {
  private static final TimedHold.Terms RECOVERY =
      new TimedHold.Terms(
          /* includesReads= */ true,
          5000,
          ErrorCode.MASTERDOWN,
          "This node may have been replaced, and not all of its group answers");

  /** GROUP LEAD outbids whatever the silent members may have done meanwhile. */
  private static final long ORDER_LEAP = 100;

  private static final long UNKNOWN = Long.MAX_VALUE;

  private final RoleState state;
  private final Settings settings;
  private final Replication replication;
  private final SyncMode sync;
  private final Logger log;
  private final FaultPoints faultPoints;
  private final String runId;
  private final GroupFile file;
  private final GroupLease lease;
  private final Renewers renewers;
  private Runnable onChange = () -> {};

  /** The epoch of the last primary that answered, which may be above the file's. */
  private long heardEpoch;

  private boolean hasHandedOver;

  /** How far a primary had got when this node, since it started, was first in step with one. */
  private long catchUpOffset = UNKNOWN;

  Group(
      RoleState state,
      Settings settings,
      Environment environment,
      Replication replication,
      SyncMode sync,
      String runId) {
    this.sync = sync;
    this.state = state;
    this.settings = settings;
    this.replication = replication;
    this.log = environment.log();
    this.faultPoints = environment.host();
    this.runId = runId;
    this.file = new GroupFile(settings, environment);
    this.lease = new GroupLease(settings, environment.clock());
    this.renewers = new Renewers(environment.clock());
  }

  public boolean isMember() {
    return file.get().isMember();
  }

  public GroupStatus status() {
    Membership membership = file.get();
    return new GroupStatus(
        runId,
        membership.group(),
        membership.epoch(),
        role(),
        replication.id().current(),
        replication.offset(),
        settings.get(REPLICA_PRIORITY),
        role() == Role.LEADING ? 0 : lease.leaderSilenceMillis(),
        dataEpoch(),
        membership.streams(),
        replication.offset() >= catchUpOffset && !replication.isIncomplete(),
        membership.adopted(),
        lease.timeoutMillis(),
        lease.offer(),
        lease.leftMillis(),
        lease.fenceEpoch(),
        membership.others(),
        new GroupStatus.Sync(sync.isOn(), sync.version(), sync.isLeader()));
  }

  /** The hold that every data command must wait for, while the node has no role. */
  public @Nullable Hold holdWhileWaiting() {
    return state.get() == State.RECOVERING ? state.hold() : null;
  }

  /** GROUP JOIN. The node keeps its role, and only a primary takes the epoch. */
  public void join(String group, long epoch, List<Endpoint> others) {
    if (!Membership.GROUP.matcher(group).matches() || others.size() > Membership.MAX_OTHERS) {
      throw new CommandException(
          "ERR A group has a name of up to 64 letters and digits, and up to 65 members");
    }
    if (state.get() == State.HANDING_OVER) {
      throw new CommandException("ERR This node is handing over; try again");
    }
    Membership known = group.equals(file.get().group()) ? file.get() : Membership.NONE;
    file.set(known.in(group, others).following(settings.get(REPLICAOF)));
    if (role() == Role.LEADING) {
      replication.stream().activate();
      catchUpOffset = 0;
      noteEpoch(Math.max(known.epoch(), epoch));
    }
    renewers.retain(others);
    onChange.run();
  }

  /** REPLICAOF: whoever sets roles by hand takes the node out of its group. */
  public void leave(Optional<Endpoint> primary) {
    if (isMember()) {
      log.warn("Leaving group {}, because of REPLICAOF", file.get().group());
    }
    file.set(Membership.NONE);
    renewers.retain(List.of());
    lease.liftFence();
    heardEpoch = 0;
    hasHandedOver = false;
    catchUpOffset = UNKNOWN;
    setPrimary(primary);
  }

  /**
   * The primary that this node's former clients belong on, if it has handed over and not led since.
   * One that was replaced names none, since its clients should learn that writes may be lost.
   */
  public @Nullable Endpoint successor() {
    PrimaryLink link = replication.primary();
    return hasHandedOver && link != null ? link.endpoint() : null;
  }

  /** GROUP ADOPT. A primary's first lease is free: the controller counts it as a renewal. */
  public void adopt() {
    if (!isAdopted()) {
      lease.grant(0);
      file.set(file.get().adopted(true));
    }
  }

  /** GROUP RENEW from the controller. Gives the members whose renewals no longer count. */
  public List<Endpoint> renewByController(long offer) {
    lease.renew(offer);
    return renewers.excludeSilent(others(), lease.timeoutMillis());
  }

  /** GROUP RENEW from a replica. */
  public void renewByReplica(long offer, String replicaRunId) {
    if (renewers.includes(replicaRunId)) {
      lease.renew(offer);
    }
  }

  /** GROUP FENCE. Says whether the primary has been silent here for long enough. */
  public boolean fence(long epoch) {
    if (role() == Role.LEADING) {
      return false;
    }
    if (sync.isOn()) {
      // The set's leader has outwaited the lease that counts in this mode.
      return sync.isLeader() && lease.fence(epoch, 0);
    }
    return lease.fence(epoch, lease.timeoutMillis());
  }

  /**
   * GROUP ELECT. Says whether this node leads at that epoch. The order may have been under way for
   * any time, so it brings no lease.
   */
  public boolean elect(long epoch) {
    if (role() != Role.LEADING && epoch > file.get().epoch() && lease.fenceEpoch() == epoch) {
      replaceLostPrimary(epoch);
    }
    return role() == Role.LEADING && file.get().epoch() == epoch;
  }

  /** GROUP LEAD. The operator's word needs no lease, until the controller is heard again. */
  public void leadByOrder(long epoch) {
    file.set(file.get().adopted(false));
    replication.promoting(Promotion.Cause.FORCED);
    sync.overrule();
    lead(epoch > 0 ? epoch : Math.max(file.get().epoch(), lease.fenceEpoch()) + ORDER_LEAP);
  }

  /** Follows another primary, and keeps its epoch until it has that one's data. */
  public void follow(Endpoint primary) {
    setPrimary(Optional.of(primary));
  }

  public boolean isSaved() {
    return file.isSaved();
  }

  public void whenSaved(Runnable action) {
    file.whenSaved(action);
  }

  Path file() {
    return file.path();
  }

  /**
   * Reads the group file, whose word on the role replaces the directive's.
   *
   * @throws IllegalArgumentException if the file is damaged
   */
  void load() throws IOException {
    file.load();
    if (isMember()) {
      settings.set(REPLICAOF, file.get().primary());
    }
  }

  /** A primary that has restarted may have been replaced, so it recovers first. */
  void start(@Nullable Position loaded) {
    lease.steppedDown();
    Optional<Endpoint> primary = settings.get(REPLICAOF);
    if (primary.isEmpty() && !others().isEmpty()) {
      state.start(loaded, PrimaryLink.NOBODY);
      recover();
    } else {
      state.start(loaded, primary.orElse(null));
    }
  }

  /** Runs an action after each change of role or members. */
  void onChange(Runnable action) {
    onChange = action;
  }

  /** Becomes the primary, at an epoch that is at least this one and above its own. */
  void lead(long epoch) {
    if (isMember()) {
      replication.stream().activate();
    }
    catchUpOffset = 0;
    hasHandedOver = false;
    lease.tookOver();
    setPrimary(Optional.empty());
    if (isMember()) {
      noteEpoch(Math.max(epoch, file.get().epoch() + 1));
      log.info("Leading the group at epoch {}", file.get().epoch());
      faultPoints.reached(NodePoint.LEADING_GROUP);
    }
  }

  /** Takes over in a switchover, with a lease that began when the primary was last heard. */
  void takeOver(long epoch) {
    long silenceMillis = replication.dataAgeMillis();
    lead(epoch);
    lease.grant(silenceMillis);
  }

  void replaceLostPrimary(long epoch) {
    replication.promoting(Promotion.Cause.FAILURE);
    lead(epoch);
  }

  /** After a switchover. If it was forced, this node may still have a stream that has ended. */
  void handedOver(Endpoint target, long epoch) {
    hasHandedOver = true;
    follow(target);
    PrimaryLink link = replication.primary();
    if (link != null && link.isUp()) {
      noteEpoch(epoch);
    } else if (isMember()) {
      file.set(file.get().at(epoch));
    }
  }

  /** After a switchover that may or may not have happened. This node has all that came before. */
  void recoverFromSwitchover(long epoch) {
    hasHandedOver = true;
    noteEpoch(epoch);
    stepDown();
  }

  /** For a primary that may have a successor, but knows of none to follow. */
  void stepDown() {
    lease.steppedDown();
    state.setPrimary(PrimaryLink.NOBODY);
    recover();
    onChange.run();
  }

  /** While recovering: copies a member that has more, but may not lead. */
  void copyFrom(Endpoint source) {
    PrimaryLink link = replication.primary();
    if (link != null && !link.endpoint().equals(source) && !link.isReceivingSnapshot()) {
      log.info("Taking the data back from {}, which has more", source);
      state.recoverFrom(source);
    }
  }

  /** Says that a primary has answered, and returns whether this replica may renew its lease. */
  boolean heard(GroupStatus leader) {
    heardEpoch = leader.epoch();
    // Now, since it may die before a poll finds this node in step.
    file.set(file.get().knowing(leader.leadersStream()));
    return lease.heard(leader);
  }

  /** Says that this replica follows the stream of a primary that has just answered. */
  void inStepWith(GroupStatus leader) {
    catchUpOffset = Math.min(catchUpOffset, leader.offset());
    noteEpoch(leader.epoch());
  }

  /** Before a switchover: founds a group if need be, with the other party in it. */
  void include(String group, Endpoint other, String itsRunId) {
    List<Endpoint> others =
        new ArrayList<>(group.equals(file.get().group()) ? others() : List.of());
    if (!others.contains(other) && !renewers.knows(itsRunId)) {
      others.add(other);
    }
    join(group, 0, others);
  }

  /** Adds a member that another has named. */
  void meet(Endpoint address, GroupStatus status) {
    Membership known = file.get();
    if (isMember()
        && status.group().equals(known.group())
        && !isAdopted()
        && !others().contains(address)
        && others().size() < Membership.MAX_OTHERS) {
      file.set(
          known.in(known.group(), Stream.concat(others().stream(), Stream.of(address)).toList()));
      renewers.heard(address, status.runId());
      onChange.run();
    }
  }

  /** The controller must be able to see the successor, and counts on no excluded member to lead. */
  boolean mayHandOverTo(Replica replica) {
    return sync.mayHandOverTo(replica)
        && (!isAdopted()
            || (includes(replica) && !renewers.excludes(replica.endpoint(), replica.runId())));
  }

  boolean includes(Replica replica) {
    return !replica.runId().isEmpty()
        && (others().contains(replica.endpoint()) || renewers.knows(replica.runId()));
  }

  String id() {
    return file.get().group();
  }

  SyncMode sync() {
    return sync;
  }

  long heardEpoch() {
    return heardEpoch;
  }

  boolean isAdopted() {
    return file.get().adopted();
  }

  /** In synchronous mode the in-sync replicas grant the lease that counts. */
  boolean hasLeaseLapsed() {
    return isAdopted()
        && !sync.isOn()
        && !replication.isReplica()
        && !others().isEmpty()
        && lease.hasLapsed();
  }

  List<Endpoint> others() {
    return file.get().others();
  }

  GroupLease lease() {
    return lease;
  }

  Renewers renewers() {
    return renewers;
  }

  private Role role() {
    return switch (state.get()) {
      case PRIMARY, HANDING_OVER -> Role.LEADING;
      case STARTING, RECOVERING -> Role.WAITING;
      case REPLICA -> Role.FOLLOWING;
    };
  }

  /** A replica that has been fed since it started has data no older than its file's epoch. */
  private long dataEpoch() {
    Membership membership = file.get();
    // Under release 0.1, which noted no streams, a member could save data without a position.
    boolean empty = replication.position() == null && !membership.streams().isEmpty();
    if (empty || replication.isIncomplete()) {
      return 0;
    }
    long noted = membership.epochOf(replication.id().current(), replication.offset());
    return catchUpOffset != UNKNOWN || replication.hasPrimarysData()
        ? Math.max(noted, membership.epoch())
        : noted;
  }

  private void recover() {
    log.info("Asking the group whether this node is still its primary");
    state.recover(RECOVERY);
  }

  private void setPrimary(Optional<Endpoint> primary) {
    if (primary.isPresent()) {
      lease.steppedDown();
      renewers.includeAll();
    }
    if (isMember()) {
      file.set(file.get().following(primary));
    }
    settings.set(REPLICAOF, primary);
    state.setPrimary(primary.orElse(null));
    onChange.run();
  }

  private void noteEpoch(long epoch) {
    if (isMember()) {
      assert epoch >= file.get().epoch() : epoch + " after " + file.get().epoch();
      ReplicationId id = replication.id();
      var stream = new StreamEpoch(id.current(), epoch, id.previous(), id.branchOffset());
      file.set(file.get().at(epoch).knowing(stream));
    }
  }
}
