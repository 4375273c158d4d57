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
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Renews the lease of a group's primary. Each member is asked on its own, so that a silent one
 * delays no renewal.
 *
 * <p>A controller that was deposed may not know it for seconds, or for as long as it is paused. So
 * it accepts an offer only after it has added an entry to its log, which proves that no other
 * leader had begun when the offer was made. While a replica renews the lease, that is not needed.
 */
final class LeaseRenewal {
  private static final long TICK_MILLIS = 250;

  /** A lease is renewed once less than this share of the failover timeout is left. */
  private static final double LOW_SHARE = 0.65;

  /** An offer that has always run out. It only asks for the primary's promise. */
  private static final long NO_RENEWAL = Long.MIN_VALUE;

  private final ControllerSession session;
  private final Journal journal;
  private final LongSupplier electionEpoch;
  private final BiConsumer<NodeRef, GroupStatus> onStatus;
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
  LeaseRenewal(
      ControllerSession session,
      Journal journal,
      LongSupplier electionEpoch,
      BiConsumer<NodeRef, GroupStatus> onStatus) {
    this.onStatus = onStatus;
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
    onStatus.accept(node, status);
    knowingLeases.add(node);
    knowingLeases.retainAll(journal.state().nodes());
    if (status.role() != GroupStatus.Role.LEADING) {
      return adopt(node, status);
    }
    if (isReplaced(status.epoch())) {
      return completedFuture(false);
    }
    if (status.epoch() == group.epoch()
        && status.leaseLeftMillis() >= LOW_SHARE * status.failoverTimeoutMillis()) {
      return renew(node, status, NO_RENEWAL);
    }
    // The entry also keeps any later controller from renewing an earlier primary.
    return journal
        .append(new Entry.Led(status.epoch()))
        .thenCompose(
            _ ->
                isReplaced(status.epoch())
                    ? completedFuture(false)
                    : renew(node, status, status.leaseOffer()));
  }

  boolean isReplaced(long primarysEpoch) {
    StandaloneGroup group = journal.state().group();
    return group == null || primarysEpoch < Math.max(group.epoch(), electionEpoch.getAsLong());
  }

  /** Among replicas of release 0.1, which renew nothing, a lease would hang on the controller. */
  private CompletableFuture<Boolean> adopt(NodeRef node, GroupStatus status) {
    return status.adopted() || knowingLeases.size() < 2
        ? completedFuture(true)
        : session.nodes().call(node.address(), "GROUP", "ADOPT").thenApply(_ -> true);
  }

  /** If the reply is lost, the primary's new promise is unknown. */
  private CompletableFuture<Boolean> renew(NodeRef primary, GroupStatus status, long offer) {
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
            "" + offer)
        .thenAccept(excluded -> promise = new Promise(primary, status.epoch(), excluded))
        .thenCompose(_ -> adopt(primary, status));
  }
}
