package io.baton.node.role;

import static io.baton.node.config.Directives.REPLICAOF;
import static io.baton.node.config.Directives.REPLICA_PRIORITY;
import static java.util.Objects.requireNonNull;

import io.baton.node.Node;
import io.baton.node.command.CommandException;
import io.baton.node.data.Holds.Hold;
import io.baton.node.replication.Position;
import io.baton.node.replication.PrimaryLink;
import io.baton.protocol.peer.GroupStatus;
import io.baton.protocol.peer.GroupStatus.Role;
import io.baton.protocol.resp.RespWriter;
import io.baton.remote.Question;
import io.baton.runtime.Clock;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A standalone node's place in its group. A switchover or the controller makes it a member, and
 * from then on its group file says whom it follows. Members keep asking each other how they stand:
 *
 * <ul>
 *   <li>Each follows the primary with the highest epoch.
 *   <li>A primary that has restarted takes no writes, since it may have been replaced.
 *   <li>If all answer and none leads, the most advanced one does. Nothing is decided here while a
 *       member is silent: that takes the controller.
 * </ul>
 */
public final class Group {
  private static final long CALM_PERIOD_MILLIS = 500;
  private static final long URGENT_PERIOD_MILLIS = 50;

  private static final long MAX_HOLD_MILLIS = 5000;

  private final Node node;
  private final Clock clock;
  private final GroupFile file;
  private final GroupLease lease;
  private final Renewers renewers;
  private final PairRecovery pair;

  private @Nullable StatusPoll poll;
  private @Nullable TimedHold unsure;
  private long calledMillis;
  private boolean caughtUp;

  public Group(Node node) {
    this.node = node;
    this.clock = node.environment().clock();
    this.file = new GroupFile(node.settings(), node.environment());
    this.lease = new GroupLease(node.settings(), clock);
    this.renewers = new Renewers(clock);
    this.pair = new PairRecovery(node);
  }

  public Path file() {
    return file.path();
  }

  public Path pairFile() {
    return pair.file();
  }

  /**
   * Reads what a plain primary has noted of its replicas.
   *
   * @throws IllegalArgumentException if the file is damaged
   */
  public void loadPairFile() throws IOException {
    pair.load();
  }

  /**
   * Reads the group file, whose word on the role replaces the directive's.
   *
   * @throws IllegalArgumentException if the file is damaged
   */
  public void load() throws IOException {
    file.load();
    if (isMember()) {
      node.settings().set(REPLICAOF, file.get().primary());
    }
  }

  /** Starts replication in the role that the node had, and runs an action once it may serve. */
  public void start(@Nullable Position saved, Runnable then) {
    lease.roleChanged(/* leads= */ false);
    Endpoint primary = node.settings().get(REPLICAOF).orElse(null);
    if (primary == null && !isMember()) {
      pair.lead(saved, then);
      return;
    }
    if (primary == null && !file.get().others().isEmpty()) {
      node.log().info("Asking the group whether this node is still its primary");
      primary = PrimaryLink.NOBODY;
      unsure =
          new TimedHold(
              node,
              /* includeReads= */ true,
              MAX_HOLD_MILLIS,
              "MASTERDOWN This node may have been replaced, and not all of its group answers");
    }
    node.replication().start(saved, primary);
    then.run();
  }

  public boolean isMember() {
    return file.get().isMember();
  }

  public GroupStatus status() {
    Membership membership = file.get();
    return new GroupStatus(
        node.runId(),
        membership.group(),
        membership.epoch(),
        role(),
        node.replication().history().id(),
        node.replication().offset(),
        node.settings().get(REPLICA_PRIORITY),
        role() == Role.LEADING ? 0 : lease.leaderSilenceMillis(),
        caughtUp || node.replication().hasPrimarysData(),
        membership.adopted(),
        lease.timeoutMillis(),
        lease.offer(),
        lease.fenceEpoch());
  }

  /** GROUP ADOPT. A primary's first lease is free: nobody has counted its silence so far. */
  public void adopt() {
    if (!isAdopted()) {
      lease.renew(lease.offer());
      file.set(file.get().adopted(true));
    }
    lease.liftFence();
  }

  /** GROUP RENEW from the controller. Gives the members whose renewals count no longer. */
  public List<Endpoint> renewByController(long offer) {
    lease.renew(offer);
    return renewers.excludeSilent(file.get().others(), lease.timeoutMillis());
  }

  /** GROUP RENEW from a replica. */
  public void renewByReplica(long offer, String replicaRunId) {
    if (renewers.includes(replicaRunId)) {
      lease.renew(offer);
    }
  }

  /** GROUP FENCE. Says whether the primary has been silent here for long enough. */
  public boolean fence(long epoch) {
    return role() != Role.LEADING && lease.fence(epoch);
  }

  /** GROUP LEAD. The operator's word needs no renewal, until a controller is heard again. */
  public void leadByOrder(long epoch) {
    file.set(file.get().adopted(false));
    lead(epoch);
  }

  /** The hold that every data command must wait for, while the node has no role. */
  public @Nullable Hold holdWhileWaiting() {
    return unsure != null && role() == Role.WAITING ? unsure.hold() : null;
  }

  /** GROUP JOIN. The node keeps its role, and only a primary takes the epoch. */
  public void join(String group, long epoch, List<Endpoint> others) {
    if (!Membership.GROUP.matcher(group).matches() || others.size() > Membership.MAX_OTHERS) {
      throw new CommandException(
          "ERR A group has a name of up to 64 letters and digits, and up to 65 members");
    }
    boolean same = group.equals(file.get().group());
    long known = same ? file.get().epoch() : 0;
    long next = role() == Role.LEADING ? Math.max(known, epoch) : known;
    file.set(
        new Membership(group, next, node.settings().get(REPLICAOF), others, same && isAdopted()));
    renewers.retain(others);
    cancelPoll();
  }

  /** REPLICAOF: whoever sets roles by hand takes the node out of its group. */
  public void leave(Optional<Endpoint> primary) {
    if (isMember()) {
      node.log().warn("Leaving group {}, because of REPLICAOF", file.get().group());
    }
    file.set(Membership.NONE);
    renewers.retain(List.of());
    assume(0, primary);
  }

  /** Becomes the primary with a fresh lease, at an epoch that is at least this one. */
  public void lead(long epoch) {
    leadWithoutLease(epoch);
    lease.renew(lease.offer());
  }

  /** After a switchover that was not confirmed. The earlier lease goes on. */
  void resume(long epoch) {
    long until = lease.untilMillis();
    leadWithoutLease(epoch);
    lease.renew(until);
  }

  /** For a primary that nobody has agreed to, and that may have a successor already. */
  void leadWithoutLease(long epoch) {
    assume(Math.max(epoch, file.get().epoch() + 1), Optional.empty());
    if (isMember()) {
      node.log().info("Leading the group at epoch {}", file.get().epoch());
    }
  }

  /** Follows another primary, and keeps its epoch until it has that one's data. */
  public void follow(Endpoint primary) {
    assume(file.get().epoch(), Optional.of(primary));
  }

  public boolean isSaved() {
    return file.isSaved();
  }

  public void whenSaved(Runnable action) {
    file.whenSaved(action);
  }

  /** Says that the data file is being replaced, or has been. */
  public void snapshotChanged() {
    pair.review(!isMember() && !node.replication().isReplica());
  }

  public void tick() {
    snapshotChanged();
    caughtUp |= node.replication().hasPrimarysData();
    PrimaryLink link = node.replication().primary();
    long calmPeriod = Math.min(CALM_PERIOD_MILLIS, lease.timeoutMillis() / 5);
    long period = link == null || link.isUp() ? calmPeriod : URGENT_PERIOD_MILLIS;
    if (poll == null && clock.millis() - calledMillis >= period && !file.get().others().isEmpty()) {
      startPoll();
    }
  }

  /** Before a switchover: founds a group if need be, with the other party in it. */
  void include(String group, Endpoint other, String itsRunId) {
    List<Endpoint> others =
        new ArrayList<>(group.equals(file.get().group()) ? file.get().others() : List.of());
    if (!others.contains(other) && !renewers.knows(itsRunId)) {
      others.add(other);
    }
    join(group, 0, others);
  }

  /** After a switchover: this node has the stream of the primary that it now follows. */
  void handedOver(Endpoint heir, long epoch) {
    assume(epoch, Optional.of(heir));
  }

  boolean isAdopted() {
    return file.get().adopted();
  }

  boolean hasLeaseLapsed() {
    return isAdopted()
        && !node.replication().isReplica()
        && !file.get().others().isEmpty()
        && lease.hasLapsed();
  }

  long timeoutMillis() {
    return lease.timeoutMillis();
  }

  private Role role() {
    PrimaryLink link = node.replication().primary();
    if (link == null || node.switchovers().isUnconfirmed()) {
      return Role.LEADING;
    }
    return link.endpoint().equals(PrimaryLink.NOBODY) ? Role.WAITING : Role.FOLLOWING;
  }

  private void assume(long epoch, Optional<Endpoint> primary) {
    cancelPoll();
    lease.roleChanged(primary.isEmpty());
    renewers.includeAll();
    caughtUp |= role() == Role.LEADING || node.replication().hasPrimarysData();
    if (isMember()) {
      file.set(file.get().at(epoch, primary));
    }
    node.settings().set(REPLICAOF, primary);
    node.replication().setPrimary(primary.orElse(null));
    release();
  }

  private void startPoll() {
    cancelPoll();
    calledMillis = clock.millis();
    poll = new StatusPoll(node, file.get().others(), this::hear);
  }

  /** Answers to questions from before a change of role would be about the past. */
  private void cancelPoll() {
    if (poll != null) {
      poll.cancel();
      poll = null;
    }
  }

  private void hear(StatusPoll call) {
    GroupStatus mine = status();
    Map<Endpoint, GroupStatus> mates = new LinkedHashMap<>(call.answers());
    mates.forEach((address, status) -> renewers.heard(address, status.runId()));
    mates.values().removeIf(s -> !s.group().equals(mine.group()) || s.runId().equals(mine.runId()));
    if (call.isOver()) {
      poll = null;
    }
    if (node.switchovers().isUnconfirmed()) {
      return;
    }
    Optional<Endpoint> leader =
        mates.entrySet().stream()
            .filter(
                mate -> mate.getValue().role() == Role.LEADING && outranks(mate.getValue(), mine))
            .min(Map.Entry.comparingByValue(Comparator.comparingLong(status -> -status.epoch())))
            .map(Map.Entry::getKey);
    if (leader.isPresent()) {
      submitTo(leader.get(), requireNonNull(mates.get(leader.get())));
    } else if (mine.role() != Role.LEADING && call.allAnswered() && isFirstInLine(mine, mates)) {
      leadWithoutLease(0);
    }
  }

  /** Two primaries with one epoch are told apart by their run IDs. */
  private static boolean outranks(GroupStatus leader, GroupStatus mine) {
    return leader.epoch() != mine.epoch()
        ? leader.epoch() > mine.epoch()
        : mine.role() != Role.LEADING || leader.runId().compareTo(mine.runId()) < 0;
  }

  /** A replica may know its primary by another name, or be fed by another replica. */
  private void submitTo(Endpoint address, GroupStatus leader) {
    if (lease.heard(leader) && leader.adopted() && role() == Role.FOLLOWING) {
      renewLeaseOf(address, leader);
    }
    PrimaryLink link = node.replication().primary();
    if (link != null && link.isUp() && node.replication().history().id().equals(leader.history())) {
      file.set(file.get().at(leader.epoch(), file.get().primary()));
    } else if (link == null || (!link.endpoint().equals(address) && !link.isReceivingSnapshot())) {
      node.log().info("{} leads the group at epoch {}", address, leader.epoch());
      node.switchovers().abort("another node leads the group");
      follow(address);
    }
  }

  /** A replica whose primary has left the group stays its replica. */
  private boolean isFirstInLine(GroupStatus mine, Map<Endpoint, GroupStatus> mates) {
    return mine.isCandidate()
        && !node.stopping().hasBegun()
        && mine.fenceEpoch() == 0
        && file.get().primary().map(mates::containsKey).orElse(true)
        && mates.values().stream()
            .noneMatch(
                mate ->
                    mate.role() == Role.LEADING
                        || mate.fenceEpoch() > 0
                        || (mate.isCandidate() && GroupStatus.BEST_FIRST.compare(mate, mine) < 0));
  }

  private void renewLeaseOf(Endpoint address, GroupStatus leader) {
    byte[] request =
        RespWriter.encode("GROUP", "RENEW", leader.runId(), "" + leader.leaseOffer(), node.runId());
    new Question(
        node.peerDialer(),
        node.environment().scheduler(),
        address,
        lease.timeoutMillis(),
        request,
        _ -> {});
  }

  private void release() {
    if (unsure != null) {
      unsure.end();
      unsure = null;
    }
  }
}
