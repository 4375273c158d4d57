package io.baton.controller.job;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.baton.controller.model.StandaloneGroup;
import io.baton.controller.survey.ControllerSession;
import io.baton.controller.survey.RetryableException;
import io.baton.protocol.peer.GroupStatus;
import io.baton.protocol.resp.Reply;
import io.baton.remote.topology.NodeRef;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;

/**
 * Renews the lease of a group's primary. Each member is asked on its own, so that a silent one
 * delays no renewal.
 */
final class LeaseRenewal {
  private static final long TICK_MILLIS = 250;

  private final ControllerSession session;
  private final Journal journal;
  private final BooleanSupplier isElecting;
  private final Set<NodeRef> asking = new HashSet<>();

  /** An earlier leader of the controllers may have renewed until this one began. */
  private long renewedMillis;

  private long renewedForMillis;
  private long renewedEpoch;
  private Set<String> notRenewing = Set.of();

  LeaseRenewal(ControllerSession session, Journal journal, BooleanSupplier isElecting) {
    this.session = session;
    this.journal = journal;
    this.isElecting = isElecting;
    this.renewedMillis = session.clock().millis();
  }

  void start() {
    session.later(TICK_MILLIS, this::tick);
  }

  /** Whether every lease that the controller has given is over. */
  boolean hasLapsed(long timeoutMillis) {
    return session.clock().millis() - renewedMillis >= Math.max(timeoutMillis, renewedForMillis);
  }

  /** Whether the primary of this epoch has promised to take no renewal from a member. */
  boolean isExcluded(NodeRef member, long epoch) {
    return epoch == renewedEpoch && notRenewing.contains(member.address().toString());
  }

  private void tick() {
    if (journal.state().group() != null) {
      journal.state().nodes().stream().filter(asking::add).forEach(this::ask);
    }
    start();
  }

  private void ask(NodeRef node) {
    CompletableFuture<Boolean> round =
        session
            .nodes()
            .ask(node.address(), reply -> GroupStatus.of(reply).orElseThrow(), "GROUP", "STATUS")
            .thenCompose(status -> heard(node, status));
    var _ = RetryableException.tolerate(round).whenComplete((_, _) -> asking.remove(node));
  }

  private CompletableFuture<Boolean> heard(NodeRef node, GroupStatus status) {
    StandaloneGroup group = journal.state().group();
    if (group == null
        || !status.group().equals(group.id())
        || !status.knowsLeases()
        || isElecting.getAsBoolean()) {
      return completedFuture(false);
    }
    if (status.role() == GroupStatus.Role.LEADING
        && status.epoch() < Math.max(group.epoch(), renewedEpoch)) {
      return completedFuture(false);
    }
    // A fence outlives an election that came to nothing, once the former primary is back.
    boolean outdatedFence = status.fenceEpoch() > group.epoch() && !hasLapsed(0);
    if (!status.adopted() || outdatedFence) {
      return session.nodes().call(node.address(), "GROUP", "ADOPT").thenApply(_ -> true);
    }
    return status.role() == GroupStatus.Role.LEADING ? renew(node, status) : completedFuture(false);
  }

  private CompletableFuture<Boolean> renew(NodeRef primary, GroupStatus status) {
    renewedMillis = session.clock().millis();
    renewedForMillis = status.failoverTimeoutMillis();
    renewedEpoch = status.epoch();
    // The reply may be lost, and then the primary's new promise is unknown.
    notRenewing = Set.of();
    return session
        .nodes()
        .ask(
            primary.address(),
            reply -> reply.asList().stream().map(Reply::asText).toList(),
            "GROUP",
            "RENEW",
            status.runId(),
            "" + status.leaseOffer())
        .thenApply(this::promised);
  }

  private boolean promised(List<String> excluded) {
    notRenewing = Set.copyOf(excluded);
    return true;
  }
}
