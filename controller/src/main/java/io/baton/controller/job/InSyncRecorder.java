package io.baton.controller.job;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.baton.controller.model.Entry;
import io.baton.controller.model.StandaloneGroup;
import io.baton.controller.model.State;
import io.baton.controller.survey.ControllerSession;
import io.baton.controller.survey.RetryableException;
import io.baton.protocol.peer.GroupStatus;
import io.baton.protocol.peer.InSyncSet;
import io.baton.protocol.resp.Reply;
import io.baton.remote.topology.NodeRef;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongPredicate;

/**
 * Records a synchronous group's in-sync set. The members decide what it should be, and this only
 * puts their proposals in order. Even a question goes through the log, since a controller that was
 * deposed must answer none.
 */
final class InSyncRecorder {
  private final ControllerSession session;
  private final Journal journal;
  private final LongPredicate isReplaced;
  private final Runnable onClaim;

  /** By run ID, since a call to a machine that lost power hangs on after the node is back. */
  private final Set<String> listening = new HashSet<>();

  private final Set<NodeRef> synchronous = new HashSet<>();

  /**
   * @param isReplaced whether a primary at an epoch has been, or is being, replaced
   * @param onClaim runs when a node may have become the set's leader
   */
  InSyncRecorder(
      ControllerSession session, Journal journal, LongPredicate isReplaced, Runnable onClaim) {
    this.session = session;
    this.journal = journal;
    this.isReplaced = isReplaced;
    this.onClaim = onClaim;
  }

  /** Takes a member's regular status. */
  void heard(NodeRef node, GroupStatus status) {
    InSyncSet set = recorded();
    if (status.sync().version() < set.version() && (status.sync().isOn() || set.isOn())) {
      var _ =
          RetryableException.tolerate(
              session.nodes().call(node.address(), "GROUP", "RECORDED", set.toString()));
    }
    if (!status.sync().isOn()) {
      synchronous.remove(node);
      return;
    }
    synchronous.add(node);
    if (listening.add(status.runId())) {
      listen(node, status.runId());
    }
  }

  private void listen(NodeRef node, String runId) {
    var _ =
        session
            .nodes()
            .ask(node.address(), Reply::asList, "GROUP", "PROPOSAL")
            .thenCompose(fields -> fields.size() < 3 ? completedFuture(true) : record(node, fields))
            .whenComplete(
                (goesOn, failure) -> {
                  if (failure == null
                      && goesOn
                      && synchronous.contains(node)
                      && journal.state().nodes().contains(node)) {
                    listen(node, runId);
                  } else {
                    listening.remove(runId);
                  }
                });
  }

  private CompletableFuture<Boolean> record(NodeRef node, List<Reply> fields) {
    StandaloneGroup group = journal.state().group();
    InSyncSet proposal = InSyncSet.parse(fields.get(2).asText()).orElseThrow();
    // An election that is under way knows nothing of a first set.
    if (group == null
        || !group.id().equals(fields.get(0).asText())
        || (proposal.isOn() && !recorded().isOn() && isReplaced.test(fields.get(1).asLong()))) {
      return completedFuture(false);
    }
    String formerLeader = recorded().leader();
    return journal
        .append(new Entry.Proposed(proposal.toString()))
        .thenCompose(
            state ->
                session
                    .nodes()
                    .call(
                        node.address(),
                        "GROUP",
                        "RECORDED",
                        setOf(state).toString(),
                        proposal.toString()))
        .thenApply(
            _ -> {
              if (!recorded().leader().equals(formerLeader)) {
                onClaim.run();
              }
              return true;
            });
  }

  private InSyncSet recorded() {
    return setOf(journal.state());
  }

  private static InSyncSet setOf(State state) {
    StandaloneGroup group = state.group();
    return group == null ? InSyncSet.NONE : group.inSyncSet();
  }
}
