package io.baton.node.group;

import static io.baton.node.config.Directives.REPLICAOF;
import static io.baton.node.config.Directives.REPLICA_PRIORITY;
import static java.util.Objects.requireNonNull;

import io.baton.node.Node;
import io.baton.node.command.CommandException;
import io.baton.node.data.Holds.Hold;
import io.baton.node.failover.TimedHold;
import io.baton.node.replication.Position;
import io.baton.node.replication.PrimaryLink;
import io.baton.protocol.peer.GroupStatus;
import io.baton.protocol.peer.GroupStatus.Role;
import io.baton.runtime.Clock;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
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

  /** A process that stood still for this long may have been taken for dead. */
  private static final long PAUSE_MILLIS = 1000;

  private static final long MAX_HOLD_MILLIS = 5000;

  private final Node node;
  private final Clock clock;
  private final GroupFile file;

  /** The run IDs that members had when they last answered. */
  private final Map<Endpoint, String> runIds = new HashMap<>();

  private @Nullable RollCall rollCall;
  private @Nullable TimedHold unsure;
  private long calledMillis;
  private long ranMillis;
  private long leaderHeardMillis;

  public Group(Node node) {
    this.node = node;
    this.clock = node.environment().clock();
    this.file = new GroupFile(node.settings(), node.environment());
  }

  public Path file() {
    return file.path();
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

  /** Starts replication in the role that the node had. */
  public void start(@Nullable Position saved) {
    ranMillis = clock.millis();
    leaderHeardMillis = ranMillis;
    Endpoint primary = node.settings().get(REPLICAOF).orElse(null);
    if (primary == null && !file.get().others().isEmpty()) {
      node.log().info("Asking the group whether this node is still its primary");
      primary = PrimaryLink.NOBODY;
      hold(/* includeReads= */ true);
    }
    node.replication().start(saved, primary);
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
        role() == Role.LEADING ? 0 : clock.millis() - leaderHeardMillis);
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
    long known = group.equals(file.get().group()) ? file.get().epoch() : 0;
    long next = role() == Role.LEADING ? Math.max(known, epoch) : known;
    file.set(new Membership(group, next, node.settings().get(REPLICAOF), others));
    runIds.keySet().retainAll(others);
    forgetRollCall();
  }

  /** REPLICAOF: whoever sets roles by hand takes the node out of its group. */
  public void leave(Optional<Endpoint> primary) {
    if (isMember()) {
      node.log().warn("Leaving group {}, because of REPLICAOF", file.get().group());
    }
    file.set(Membership.NONE);
    runIds.clear();
    assume(0, primary);
  }

  /** Becomes the primary, at an epoch that is at least this one and above its own. */
  public void lead(long epoch) {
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

  /** Comes before every write, because after a pause a command may run ahead of any timer. */
  public void checkForPause() {
    if (file.get().others().isEmpty()) {
      return;
    }
    long now = clock.millis();
    if (now - ranMillis > PAUSE_MILLIS
        && !node.replication().isReplica()
        && !node.standstill().isOn()) {
      node.log().warn("This node stood still, so it asks its group whether it still leads");
      hold(/* includeReads= */ false);
      callTheRoll();
    }
    ranMillis = now;
  }

  public void tick() {
    checkForPause();
    ranMillis = clock.millis();
    PrimaryLink link = node.replication().primary();
    long period = link == null || link.isUp() ? CALM_PERIOD_MILLIS : URGENT_PERIOD_MILLIS;
    if (rollCall == null
        && clock.millis() - calledMillis >= period
        && !file.get().others().isEmpty()) {
      callTheRoll();
    }
  }

  /** Before a switchover: founds a group if need be, with the other party in it. */
  void include(String group, Endpoint other, String itsRunId) {
    List<Endpoint> others =
        new ArrayList<>(group.equals(file.get().group()) ? file.get().others() : List.of());
    if (!others.contains(other) && !runIds.containsValue(itsRunId)) {
      others.add(other);
    }
    join(group, 0, others);
  }

  /** After a switchover: this node has the stream of the primary that it now follows. */
  void handedOver(Endpoint heir, long epoch) {
    assume(epoch, Optional.of(heir));
  }

  private Role role() {
    PrimaryLink link = node.replication().primary();
    if (link == null || node.switchovers().isUnconfirmed()) {
      return Role.LEADING;
    }
    return link.endpoint().equals(PrimaryLink.NOBODY) ? Role.WAITING : Role.FOLLOWING;
  }

  private void assume(long epoch, Optional<Endpoint> primary) {
    forgetRollCall();
    leaderHeardMillis = clock.millis();
    if (isMember()) {
      file.set(file.get().at(epoch, primary));
    }
    node.settings().set(REPLICAOF, primary);
    node.replication().setPrimary(primary.orElse(null));
    release();
  }

  private void callTheRoll() {
    forgetRollCall();
    calledMillis = clock.millis();
    rollCall = new RollCall(node, file.get().others(), this::hear);
  }

  /** Answers to questions from before a change of role would be about the past. */
  private void forgetRollCall() {
    if (rollCall != null) {
      rollCall.cancel();
      rollCall = null;
    }
  }

  private void hear(RollCall call) {
    GroupStatus mine = status();
    Map<Endpoint, GroupStatus> mates = new LinkedHashMap<>(call.answers());
    mates.forEach((address, status) -> runIds.put(address, status.runId()));
    mates.values().removeIf(s -> !s.group().equals(mine.group()) || s.runId().equals(mine.runId()));
    if (call.isOver()) {
      rollCall = null;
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
    } else if (mine.role() == Role.LEADING) {
      if (call.isOver()) {
        release();
      }
    } else if (call.allAnswered() && isFirstInLine(mine, mates)) {
      lead(0);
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
    leaderHeardMillis = clock.millis();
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
        && file.get().primary().map(mates::containsKey).orElse(true)
        && mates.values().stream()
            .noneMatch(
                mate ->
                    mate.role() == Role.LEADING
                        || (mate.isCandidate() && GroupStatus.BEST_FIRST.compare(mate, mine) < 0));
  }

  private void hold(boolean includeReads) {
    release();
    unsure =
        new TimedHold(
            node,
            includeReads,
            MAX_HOLD_MILLIS,
            "MASTERDOWN This node may have been replaced, and not all of its group answers");
  }

  private void release() {
    if (unsure != null) {
      unsure.end();
      unsure = null;
    }
  }
}
