package io.baton.controller.plan;

import static java.util.stream.Collectors.joining;

import io.baton.controller.model.Measure;
import io.baton.controller.model.Refusal;
import io.baton.controller.model.Step;
import io.baton.controller.survey.Facts;
import io.baton.controller.survey.RetryableException;
import io.baton.protocol.SlotSet;
import io.baton.remote.topology.NodeView;
import io.baton.remote.topology.ShardView;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plans the requests that are about single nodes. */
final class Maintenance {
  private final PlanDraft draft;

  Maintenance(PlanDraft draft) {
    this.draft = draft;
  }

  void addReplica(String name, @Nullable String primaryName) {
    NamedNodes.Newcomer node = draft.newcomer(name);
    ShardView shard = primaryName == null ? neediest(node.site()) : draft.shardOf(primaryName);
    NodeView primary = shard.primary();
    if (draft.names.isMember(name)
        && (draft.shardOf(name).equals(shard) || !draft.shardOf(name).replicas().isEmpty())) {
      throw Refusal.because(
          "%s is part of %s; take it out with `baton cluster remove-node` first",
          name, draft.shardOf(name));
    }
    RetryableException.unless(draft.facts(primary).answers(), draft.facts(primary).problem());
    new PlannedShard(shard.id(), List.of(node.ref()), List.of(node.facts()), SlotSet.EMPTY, 0)
        .requireRoomFor(draft.facts(primary).usedBytes());
    draft.summarize("add " + node.ref() + " as a replica of " + primary);
    draft.claim(draft.holder(shard));
    draft.claim(node.ref());
    draft.add(new Step.Join(List.of(node.ref())));
    draft.add(new Step.Replicate(node.ref(), primary.ref()));
    draft.add(new Step.Agree(List.of(node.ref()), false));
    Warnings.aboutSites(List.of(Stream.concat(sites(shard), Stream.of(node.site())).toList()))
        .ifPresent(draft::warn);
  }

  /**
   * The shard with the fewest replicas that answer, and of those the one furthest from the site.
   */
  private ShardView neediest(Placement.Site site) {
    return draft.view.shards().stream()
        .filter(shard -> !shard.slots().isEmpty())
        .min(
            Comparator.<ShardView>comparingLong(
                    shard ->
                        shard.replicas().stream().filter(r -> draft.facts(r).answers()).count())
                .thenComparingInt(shard -> sites(shard).mapToInt(site::closeness).sum()))
        .orElseThrow();
  }

  private Stream<Placement.Site> sites(ShardView shard) {
    return shard.members().stream().map(member -> Placement.Site.of(member, draft.facts(member)));
  }

  void removeNode(String name) {
    NodeView node = draft.names.member(name);
    ShardView shard = draft.view.shardOf(node);
    if (node.equals(shard.primary()) && !(shard.slots().isEmpty() && shard.replicas().isEmpty())) {
      throw Refusal.because(
          "%s is a primary; `baton cluster drain` it first, or remove its whole shard with `baton"
              + " cluster remove-shard`",
          node);
    }
    if (!shard.slots().isEmpty()
        && draft.facts(node).answers()
        && !draft.facts(shard.primary()).answers()) {
      throw Refusal.because(
          "%s may have the last copy of its shard's data, which removing it would delete, since %s;"
              + " wait for the primary, or send a replica CLUSTER FAILOVER FORCE",
          node, draft.facts(shard.primary()).problem());
    }
    draft.summarize("remove " + node);
    draft.claim(draft.holder(shard));
    if (!shard.slots().isEmpty() && shard.replicas().size() == 1) {
      draft.warn(shard + " is left without a replica");
    }
    draft.retire(List.of(node), !shard.slots().isEmpty());
  }

  void switchOver(String name) {
    NodeView node = draft.names.member(name);
    ShardView shard = draft.view.shardOf(node);
    NodeView successor = node.equals(shard.primary()) ? successor(shard) : node;
    unfitness(successor)
        .ifPresent(
            reason -> {
              throw Refusal.because("%s cannot take over: %s", successor, reason);
            });
    draft.summarize("switch over from " + shard.primary() + " to " + successor);
    promote(shard, successor);
  }

  void drain(String name) {
    NodeView node = draft.names.member(name);
    ShardView shard = draft.view.shardOf(node);
    draft.summarize("drain " + node);
    draft.claim(draft.holder(shard));
    if (!draft.isDrained(node.ref())) {
      draft.add(new Step.Mark(node.ref(), true));
    }
    if (!node.equals(shard.primary()) || shard.slots().isEmpty()) {
      return;
    }
    if (shard.replicas().isEmpty()) {
      draft.warn(node + " has no replica to take over, so its slots move to other shards");
      Distribution.empty(draft, shard, Measure.SLOTS).addMoves();
    } else {
      promote(shard, successor(shard));
      draft.add(new Step.Linger(List.of(node.ref())));
    }
  }

  /** A former primary stays a replica: switching back would hold clients again for nothing. */
  void undrain(String name) {
    NodeView node = draft.names.member(name);
    ShardView shard = draft.view.shardOf(node);
    draft.summarize("undrain " + node);
    if (!draft.isDrained(node.ref())) {
      return;
    }
    RetryableException.unless(
        draft.facts(node).answers(), draft.facts(node).problem() + "; start it first");
    PlannedShard holder = draft.holder(shard);
    draft.claim(holder);
    draft.add(new Step.Mark(node.ref(), false));
    if (node.equals(shard.primary()) && shard.slots().isEmpty() && holder.weight() > 0) {
      draft.putInService(node.ref());
      new Scaling(draft).fill(holder, Measure.SLOTS);
    }
  }

  private void promote(ShardView shard, NodeView successor) {
    Facts primary = draft.facts(shard.primary());
    if (!primary.answers()) {
      throw Refusal.because(
          "%s, and a switchover needs it; wait for the election, or send %s CLUSTER FAILOVER FORCE",
          primary.problem(), successor);
    }
    draft.claim(draft.holder(shard));
    draft.add(new Step.Promote(successor.ref()));
    draft.add(new Step.Replicate(shard.primary().ref(), successor.ref()));
    draft.add(new Step.Agree(shard.refs(), false));
  }

  /** The fit replica that is furthest along. */
  private NodeView successor(ShardView shard) {
    String reasons =
        shard.replicas().stream()
            .flatMap(replica -> unfitness(replica).stream())
            .collect(joining("; "));
    return shard.replicas().stream()
        .filter(replica -> unfitness(replica).isEmpty())
        .max(
            Comparator.comparingLong(
                replica -> draft.facts(replica).info().number("slave_repl_offset")))
        .orElseThrow(
            () ->
                Refusal.because(
                    "no replica can take over from %s%s; add one with `baton cluster add-replica`",
                    shard.primary(), reasons.isEmpty() ? "" : " (" + reasons + ")"));
  }

  private Optional<String> unfitness(NodeView replica) {
    if (draft.isDrained(replica.ref())) {
      return Optional.of(replica + " is drained");
    }
    return switch (draft.survey.health(replica)) {
      case OK -> Optional.empty();
      case SYNCING -> Optional.of(replica + " is not in sync with its primary");
      case UNREACHABLE -> Optional.of(draft.facts(replica).problem());
    };
  }
}
