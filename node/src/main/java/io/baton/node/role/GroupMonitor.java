package io.baton.node.role;

import io.baton.node.host.Environment;
import io.baton.node.replication.PrimaryLink;
import io.baton.node.replication.Replication;
import io.baton.protocol.peer.GroupStatus;
import io.baton.protocol.peer.GroupStatus.Role;
import io.baton.protocol.resp.RespWriter;
import io.baton.remote.Question;
import io.baton.runtime.Endpoint;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Polls the other members of a group, and acts on what is certain:
 *
 * <ul>
 *   <li>Each member follows the primary with the highest epoch, and renews its lease.
 *   <li>If all answer twice and none leads, the most advanced one does. While a member is silent,
 *       that takes the controller.
 * </ul>
 */
final class GroupMonitor {
  private static final long CALM_PERIOD_MILLIS = 500;
  private static final long URGENT_PERIOD_MILLIS = 50;

  /** A longer gap between two ticks may have hidden a change of primary. */
  private static final long PAUSE_MILLIS = 1000;

  private final Group group;
  private final Switchovers switchovers;
  private final Environment environment;
  private final Replication replication;
  private final RoleHost host;
  private final MemberDiscovery discovery;
  private @Nullable StatusPoll poll;
  private long polledMillis;
  private long ranMillis;
  private boolean stoodStill;
  private String explained = "";
  private int betterMates;

  /** This node's replication ID at the last poll. A new one belongs to a new epoch. */
  private String polledId = "";

  /** Each member's epoch by its run ID, at the last poll in which all answered and none led. */
  private Map<String, Long> leaderlessEpochs = Map.of();

  GroupMonitor(
      Group group,
      Switchovers switchovers,
      Environment environment,
      Replication replication,
      RoleHost host) {
    this.group = group;
    this.switchovers = switchovers;
    this.environment = environment;
    this.replication = replication;
    this.host = host;
    this.discovery = new MemberDiscovery(group, environment.scheduler(), host);
    group.onChange(this::cancelPoll);
  }

  /** Whether this primary has stood still, and has not polled the members since. */
  boolean isUnsure() {
    noticePause();
    return stoodStill && !replication.isReplica();
  }

  /**
   * How many replicas had more data than this one at the last poll, or were preferred with the
   * same.
   */
  int betterMates() {
    return betterMates;
  }

  void tick() {
    noticePause();
    long now = environment.clock().millis();
    if (poll == null && !group.others().isEmpty() && now - polledMillis >= periodMillis()) {
      polledMillis = now;
      polledId = replication.id().current();
      // A silent member must not delay the next renewal for long.
      long timeoutMillis = Math.min(StatusPoll.TIMEOUT_MILLIS, group.lease().timeoutMillis() / 3);
      poll =
          new StatusPoll(
              host.peerDialer(),
              environment.scheduler(),
              group.others(),
              timeoutMillis,
              this::hear);
    }
  }

  private void noticePause() {
    long now = environment.clock().millis();
    if (now - ranMillis > PAUSE_MILLIS && !replication.isReplica()) {
      stoodStill = true;
      cancelPoll();
    }
    stoodStill &= !group.others().isEmpty();
    ranMillis = now;
  }

  private long periodMillis() {
    PrimaryLink link = replication.primary();
    boolean calm =
        (link == null || link.isUp())
            && polledId.equals(replication.id().current())
            && !group.renewers().awaitsConsent();
    return calm
        ? Math.min(CALM_PERIOD_MILLIS, group.lease().timeoutMillis() / 5)
        : URGENT_PERIOD_MILLIS;
  }

  /** Answers to questions from before a change of role would be about the past. */
  private void cancelPoll() {
    if (poll != null) {
      poll.cancel();
      poll = null;
    }
    polledId = "";
  }

  private void hear(StatusPoll round, Endpoint latest) {
    noticePause();
    if (!round.equals(poll)) {
      return;
    }
    if (round.isOver()) {
      poll = null;
      stoodStill = false;
    }
    GroupStatus mine = group.status();
    Map<Endpoint, GroupStatus> mates = new LinkedHashMap<>(round.answers());
    mates.forEach((address, status) -> group.renewers().heard(address, status.runId()));
    mates.values().removeIf(s -> !s.group().equals(mine.group()) || s.runId().equals(mine.runId()));
    if (round.isOver()) {
      discovery.hear(mates.values());
    }
    betterMates =
        (int)
            mates.values().stream()
                .filter(
                    mate ->
                        mate.role() == Role.FOLLOWING
                            && mate.isCandidate()
                            && mate.history().equals(mine.history()))
                .filter(
                    mate ->
                        Comparator.comparingLong((GroupStatus status) -> -status.offset())
                                .thenComparing(GroupStatus.PREFERRED_FIRST)
                                .compare(mate, mine)
                            < 0)
                .count();
    if (switchovers.isUnconfirmed()) {
      return;
    }
    Optional<Map.Entry<Endpoint, GroupStatus>> leader =
        mates.entrySet().stream()
            .filter(mate -> outranks(mate.getValue(), mine))
            // A replaced primary may answer before its successor does.
            .filter(mate -> mate.getValue().epoch() >= group.heardEpoch() || round.allAnswered())
            .max(Map.Entry.comparingByValue(Comparator.comparingLong(GroupStatus::epoch)));
    if (leader.isEmpty() && round.allAnswered()) {
      heardAll(mine, mates);
    }
    leader
        .filter(
            entry -> entry.getKey().equals(latest) || entry.getValue().epoch() < group.heardEpoch())
        .ifPresent(entry -> submitTo(entry.getKey(), entry.getValue()));
    if (leader.isPresent() && round.isOver() && isFedByReplica(mates)) {
      group.follow(leader.get().getKey());
    }
  }

  /** As after a failover. Only a primary's own replicas can take over in a switchover. */
  private boolean isFedByReplica(Map<Endpoint, GroupStatus> mates) {
    PrimaryLink link = replication.primary();
    GroupStatus feeder = link == null || !link.isUp() ? null : mates.get(link.endpoint());
    return feeder != null && feeder.role() == Role.FOLLOWING;
  }

  /** Two primaries with one epoch are told apart by their run IDs. */
  private static boolean outranks(GroupStatus mate, GroupStatus mine) {
    if (mate.role() != Role.LEADING) {
      return false;
    }
    return mate.epoch() != mine.epoch()
        ? mate.epoch() > mine.epoch()
        : mine.role() != Role.LEADING || mate.runId().compareTo(mine.runId()) < 0;
  }

  /** A replica may know its primary by another name, or be fed by another replica. */
  private void submitTo(Endpoint address, GroupStatus leader) {
    PrimaryLink link = replication.primary();
    if (link != null && link.isUp() && replication.id().current().equals(leader.history())) {
      group.inStepWith(leader);
    } else if (link == null || (!link.endpoint().equals(address) && !link.isReceivingSnapshot())) {
      environment.log().info("{} leads the group at epoch {}", address, leader.epoch());
      switchovers.abort("another node leads the group");
      group.follow(address);
    }
    if (group.heard(leader) && leader.adopted()) {
      new Question(
          host.peerDialer(),
          environment.scheduler(),
          address,
          group.lease().timeoutMillis(),
          RespWriter.encode(
              "GROUP", "RENEW", leader.runId(), "" + leader.leaseOffer(), host.runId()),
          _ -> {});
    }
  }

  private void heardAll(GroupStatus mine, Map<Endpoint, GroupStatus> mates) {
    if (mine.role() == Role.LEADING) {
      if (mates.values().stream().allMatch(mate -> mate.epoch() == mine.epoch())) {
        group.renewers().consented();
      } else if (mates.values().stream().anyMatch(mate -> mate.epoch() > mine.epoch())) {
        // Its successor has restarted since. The data decides between them.
        switchovers.abort("this node has been replaced");
        group.stepDown();
      }
      return;
    }
    List<GroupStatus> all = new ArrayList<>(mates.values());
    all.add(mine);
    if (followsOutsider(mates.keySet())
        || host.isStopping()
        || replication.isLoadingFromDisk()
        || discovery.hasMoreToAsk(mates.values())
        || discovery.isUnknownTo(mates.values())
        || all.stream().anyMatch(member -> member.role() == Role.LEADING || member.sync().isOn())) {
      return;
    }
    if (!isLeaderlessAgain(all)) {
      return;
    }
    Comparator<GroupStatus> byData = GroupStatus.mostDataFirst(all);
    GroupStatus first =
        all.stream()
            .filter(GroupStatus::isCandidate)
            .min(byData.thenComparing(GroupStatus.PREFERRED_FIRST))
            .orElse(null);
    if (first == null) {
      return;
    }
    Optional<Endpoint> ahead =
        mates.entrySet().stream()
            .min(Map.Entry.comparingByValue(byData))
            .filter(mate -> byData.compare(mate.getValue(), first) < 0)
            .map(Map.Entry::getKey);
    if (ahead.isPresent() && mine.role() == Role.WAITING) {
      group.copyFrom(ahead.get());
    } else if (first.equals(mine) && ahead.isPresent() && !mine.caughtUp()) {
      explain(ahead.get() + " has more data, but its replica-priority is 0. Send it GROUP LEAD");
    } else if (first.equals(mine) && all.stream().allMatch(member -> member.fenceEpoch() == 0)) {
      // A fence would show that the controller is holding an election.
      if (mine.adopted() && mates.size() > 1) {
        group.renewers().awaitConsent();
      }
      group.replaceLostPrimary(all.stream().mapToLong(GroupStatus::epoch).max().orElseThrow() + 1);
    }
  }

  /**
   * The answers of one poll are from different moments, so the lead may have passed from a late
   * member to an early one. Whoever takes it raises its epoch, which a second poll would show.
   */
  private boolean isLeaderlessAgain(List<GroupStatus> all) {
    Map<String, Long> before = leaderlessEpochs;
    leaderlessEpochs =
        all.stream().collect(Collectors.toMap(GroupStatus::runId, GroupStatus::epoch, Math::max));
    return leaderlessEpochs.equals(before);
  }

  private void explain(String cause) {
    if (!cause.equals(explained)) {
      environment.log().warn("The group has no primary: {}", cause);
    }
    explained = cause;
  }

  /** A replica whose primary has left the group stays its replica. */
  private boolean followsOutsider(Set<Endpoint> mates) {
    PrimaryLink link = replication.primary();
    return link != null
        && !mates.contains(link.endpoint())
        && (link.isUp() || link.isReceivingSnapshot() || group.others().contains(link.endpoint()));
  }
}
