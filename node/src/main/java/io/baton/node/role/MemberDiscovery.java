package io.baton.node.role;

import io.baton.protocol.peer.GroupStatus;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Scheduler;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * A switchover introduces only its two parties to each other. So without a controller, members
 * learn of the rest from each other's lists. An address is asked first, since it may be another
 * name for this node or a known one.
 */
final class MemberDiscovery {
  private final Group group;
  private final Scheduler scheduler;
  private final RoleHost host;
  private final Set<Endpoint> aliases = new HashSet<>();
  private final Set<Endpoint> asked = new HashSet<>();
  private boolean asking;

  MemberDiscovery(Group group, Scheduler scheduler, RoleHost host) {
    this.group = group;
    this.scheduler = scheduler;
    this.host = host;
  }

  void hear(Collection<GroupStatus> mates) {
    List<Endpoint> listed = listedBy(mates);
    aliases.retainAll(listed);
    asked.retainAll(listed);
    List<Endpoint> unknown = unknownIn(mates);
    if (!asking && !unknown.isEmpty()) {
      asking = true;
      new StatusPoll(
          host.peerDialer(), scheduler, unknown, StatusPoll.TIMEOUT_MILLIS, this::answered);
    }
  }

  /** Whether the members name one that has not had its chance to answer. */
  boolean hasMoreToAsk(Collection<GroupStatus> mates) {
    return !asked.containsAll(unknownIn(mates));
  }

  /**
   * Whether none of them would notice this node's leading, as after a switchover that broke off.
   */
  boolean isUnknownTo(Collection<GroupStatus> mates) {
    return !group.isAdopted()
        && !mates.isEmpty()
        && mates.stream().allMatch(GroupStatus::knowsLeases)
        && group.others().containsAll(listedBy(mates));
  }

  private List<Endpoint> unknownIn(Collection<GroupStatus> mates) {
    return listedBy(mates).stream()
        .filter(
            address ->
                !group.isAdopted()
                    && !group.others().contains(address)
                    && !aliases.contains(address))
        .limit(Membership.MAX_OTHERS)
        .toList();
  }

  private static List<Endpoint> listedBy(Collection<GroupStatus> mates) {
    return mates.stream().flatMap(mate -> mate.others().stream()).distinct().toList();
  }

  private void answered(StatusPoll poll, Endpoint address) {
    asking = !poll.isOver();
    asked.add(address);
    GroupStatus status = poll.answers().get(address);
    if (status == null) {
      return;
    }
    if (status.runId().equals(host.runId()) || group.renewers().knows(status.runId())) {
      aliases.add(address);
    } else {
      group.meet(address, status);
    }
  }
}
