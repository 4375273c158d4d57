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
  /** The claim of a plan that changes settings or users. */
  public static final String SETTINGS = "settings";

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

  public boolean has(Class<? extends Step> kind) {
    return steps.stream().anyMatch(kind::isInstance);
  }

  /** Whether it brings the members' settings or users in line. */
  public boolean changesAllNodes() {
    return claims.contains(SETTINGS);
  }

  /** The ID of the rolling restart that it is part of, or empty. Its own ID begins with that. */
  public String restart() {
    return id.substring(0, Math.max(0, id.indexOf('.')));
  }

  public Plan within(Request.Restart restart) {
    return new Plan(
        restart.id() + "." + id,
        "rolling restart, node %s of %s: %s".formatted(restart.node(), restart.of(), summary),
        steps,
        warnings,
        claims,
        moved,
        balance);
  }

  public Plan warning(List<String> more) {
    return new Plan(
        id,
        summary,
        steps,
        Stream.concat(warnings.stream(), more.stream()).toList(),
        claims,
        moved,
        balance);
  }

  public Plan withSteps(List<Step> next) {
    return new Plan(id, summary, next, warnings, claims, moved, balance);
  }

  public boolean movesSlots() {
    return balance != null;
  }

  /** The nodes that it forgets as lost, so as to start their slots empty on others. */
  public List<NodeRef> givenUp() {
    return has(Step.Assign.class)
        ? steps.stream()
            .flatMap(
                step ->
                    step instanceof Step.Forget forget ? forget.nodes().stream() : Stream.empty())
            .toList()
        : List.of();
  }

  /** Whether it makes the controller manage a cluster. */
  public boolean founds() {
    return has(Step.Manage.class);
  }

  /**
   * Two plans that move slots conflict even on different shards: each counts on the balance. A node
   * that joins would miss a change of settings.
   */
  public boolean conflictsWith(Plan other) {
    return founds()
        || other.founds()
        || (movesSlots() && other.movesSlots())
        || (changesAllNodes() && other.has(Step.Join.class))
        || (other.changesAllNodes() && has(Step.Join.class))
        || (has(Step.Confine.class) && other.admitsNodes())
        || (other.has(Step.Confine.class) && admitsNodes())
        || !Collections.disjoint(claims, new TreeSet<>(other.claims));
  }

  private boolean admitsNodes() {
    return has(Step.Join.class) || has(Step.Follow.class);
  }
}
