package io.baton.controller.job;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.baton.controller.model.Entry;
import io.baton.controller.model.StandaloneGroup;
import io.baton.controller.survey.ControllerSession;
import io.baton.controller.survey.RetryableException;
import io.baton.protocol.peer.GroupStatus;
import io.baton.protocol.resp.Reply;
import io.baton.remote.topology.NodeRef;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Renews the lease of a group's primary. Each member is asked on its own, so that a silent one
 * delays no renewal.
 */
final class LeaseRenewal {
  private static final long TICK_MILLIS = 250;

  private final ControllerSession session;
  private final Journal journal;
  private final LongSupplier electionEpoch;
  private final Set<NodeRef> asking = new HashSet<>();
  private final Set<NodeRef> knowingLeases = new HashSet<>();

  /** An earlier leader of the controllers may have renewed until this one began. */
  private long renewedMillis;

  private long renewedForMillis;
  private @Nullable Promise promise;

  /** A primary's word that it takes no renewal from these members, and hands over to none. */
  record Promise(NodeRef primary, long epoch, List<String> excluded) {
    boolean covers(NodeRef member) {
      return member.equals(primary) || excluded.contains(member.address().toString());
    }
  }

  /** No primary from before the epoch of the last election is renewed, whatever came of that. */
  LeaseRenewal(ControllerSession session, Journal journal, LongSupplier electionEpoch) {
    this.session = session;
    this.journal = journal;
    this.electionEpoch = electionEpoch;
    this.renewedMillis = session.clock().millis();
  }

  void start() {
    session.later(TICK_MILLIS, this::tick);
  }

  /** Whether every lease that the controller has given is over. */
  boolean hasLapsed(long timeoutMillis) {
    return session.clock().millis() - renewedMillis >= Math.max(timeoutMillis, renewedForMillis);
  }

  Optional<Promise> promise() {
    return Optional.ofNullable(promise);
  }

  private void tick() {
    if (journal.state().group() != null) {
      journal.state().nodes().stream().filter(asking::add).forEach(this::ask);
    }
    start();
  }

  private void ask(NodeRef node) {
    var _ =
        RetryableException.tolerate(
                session.nodes().groupStatus(node).thenCompose(said -> heard(node, said)))
            .whenComplete((_, _) -> asking.remove(node));
  }

  private CompletableFuture<Boolean> heard(NodeRef node, GroupStatus status) {
    StandaloneGroup group = journal.state().group();
    if (group == null || !status.group().equals(group.id()) || !status.knowsLeases()) {
      return completedFuture(false);
    }
    knowingLeases.add(node);
    knowingLeases.retainAll(journal.state().nodes());
    if (status.role() != GroupStatus.Role.LEADING) {
      return adopt(node, status);
    }
    if (status.epoch() < Math.max(group.epoch(), electionEpoch.getAsLong())) {
      return completedFuture(false);
    }
    if (status.epoch() > group.epoch()) {
      // On record first, so that no later controller renews an earlier primary.
      return journal.append(new Entry.Led(status.epoch())).thenCompose(_ -> heard(node, status));
    }
    return renew(node, status).thenCompose(_ -> adopt(node, status));
  }

  /** Among replicas of release 0.1, which renew nothing, a lease would hang on the controller. */
  private CompletableFuture<Boolean> adopt(NodeRef node, GroupStatus status) {
    return status.adopted() || knowingLeases.size() < 2
        ? completedFuture(true)
        : session.nodes().call(node.address(), "GROUP", "ADOPT").thenApply(_ -> true);
  }

  /** If the reply is lost, the primary's new promise is unknown. */
  private CompletableFuture<Void> renew(NodeRef primary, GroupStatus status) {
    renewedMillis = session.clock().millis();
    promise = null;
    renewedForMillis = status.failoverTimeoutMillis();
    return session
        .nodes()
        .ask(
            primary.address(),
            reply -> reply.asList().stream().map(Reply::asText).toList(),
            "GROUP",
            "RENEW",
            status.runId(),
            "" + status.leaseOffer())
        .thenAccept(excluded -> promise = new Promise(primary, status.epoch(), excluded));
  }
}
