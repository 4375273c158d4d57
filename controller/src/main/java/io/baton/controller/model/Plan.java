package io.baton.controller.model;

import io.baton.remote.topology.NodeRef;
import java.util.Collections;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the controller would do about a request. It has no steps if there is nothing to do.
 *
 * @param claims the shards and nodes that no other job may change meanwhile, by ID
 * @param balance present if slots move
 */
public record Plan(
    String id,
    String summary,
    List<Step> steps,
    List<String> warnings,
    List<String> claims,
    Amount moved,
    @Nullable Balance balance) {

  /**
   * The shards before and after.
   *
   * @param percentBefore how far from its share the furthest shard is
   */
  public record Balance(
      Measure by, double percentBefore, double percentAfter, List<Share> shards) {}

  public record Share(NodeRef primary, double weight, Amount before, Amount after) {}

  /** How the names of this plan's moves begin, on the nodes. */
  public String movePrefix() {
    return OpenMove.CONTROLLERS_PREFIX + id + "-";
  }

  public boolean movesSlots() {
    return balance != null;
  }

  /** The nodes that it forgets as lost, so as to start their slots empty on others. */
  public List<NodeRef> givenUp() {
    return steps.stream().anyMatch(Step.Assign.class::isInstance)
        ? steps.stream()
            .flatMap(
                step ->
                    step instanceof Step.Forget forget ? forget.nodes().stream() : Stream.empty())
            .toList()
        : List.of();
  }

  /** Whether it makes the controller manage a cluster. */
  public boolean founds() {
    return steps.stream().anyMatch(Step.Manage.class::isInstance);
  }

  /** Two plans that move slots conflict even on different shards: each counts on the balance. */
  public boolean conflictsWith(Plan other) {
    return founds()
        || other.founds()
        || (movesSlots() && other.movesSlots())
        || !Collections.disjoint(claims, new TreeSet<>(other.claims));
  }
}
