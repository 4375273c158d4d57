package io.baton.controller.model;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import io.baton.protocol.SlotSet;
import io.baton.remote.topology.NodeRef;
import io.baton.runtime.Endpoint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A part of a plan. It states the result to reach, so running it again after a crash does no harm.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "step")
public sealed interface Step {
  /** Slots pass to whichever node leads {@code toShard} when the step runs. */
  @JsonTypeName("move")
  record Move(NodeRef from, NodeRef to, String toShard, SlotSet slots, long keys, long bytes)
      implements Step {}

  /** A node claims slots that nobody serves. Unless it is 0, the epoch is its first. */
  @JsonTypeName("assign")
  record Assign(NodeRef node, SlotSet slots, long epoch) implements Step {}

  /** The nodes come to know each other and the rest of the cluster. */
  @JsonTypeName("join")
  record Join(List<NodeRef> nodes) implements Step {}

  @JsonTypeName("replicate")
  record Replicate(NodeRef node, NodeRef primary) implements Step {}

  @JsonTypeName("promote")
  record Promote(NodeRef node) implements Step {}

  /**
   * Every node that answers sees the roles and slots of these as they do themselves.
   *
   * @param serving whether these must also report that the cluster is up
   */
  @JsonTypeName("agree")
  record Agree(List<NodeRef> nodes, boolean serving) implements Step {}

  /** Clients get time to notice that they should leave the nodes. */
  @JsonTypeName("linger")
  record Linger(List<NodeRef> nodes) implements Step {}

  @JsonTypeName("forget")
  record Forget(List<NodeRef> nodes) implements Step {}

  /** A forgotten node becomes a new, empty one. */
  @JsonTypeName("reset")
  record Reset(NodeRef node) implements Step {}

  /** A node ends one of its open moves without the other side. */
  @JsonTypeName("keep")
  record Keep(NodeRef node, String move) implements Step {}

  /** A standalone node with no data of its own becomes a replica or, without a primary, leads. */
  @JsonTypeName("follow")
  record Follow(NodeRef node, @Nullable NodeRef primary) implements Step {}

  /** Standalone nodes note each other as the members of a group. The first is its primary. */
  @JsonTypeName("enlist")
  record Enlist(List<NodeRef> nodes, StandaloneGroup group) implements Step {}

  /** A standalone node becomes the primary without a handover, unless one has turned up. */
  @JsonTypeName("elect")
  record Elect(NodeRef node, long epoch) implements Step {}

  /**
   * One node gets new settings or users. The values may be secret, so only the leader that planned
   * the step has them.
   */
  @JsonTypeName("change")
  record Change(NodeRef node, Shared names) implements Step {}

  /**
   * The nodes get these settings and users as they are on another, and all write them to their
   * files.
   */
  @JsonTypeName("copy")
  record Copy(NodeRef from, List<NodeRef> nodes, Shared names) implements Step {}

  /** A step that changes only the controller's own state. */
  sealed interface Note extends Step {}

  @JsonTypeName("manage")
  record Manage(List<NodeRef> nodes, @Nullable StandaloneGroup group) implements Note {}

  @JsonTypeName("mark")
  record Mark(NodeRef node, boolean drained) implements Note {}

  @JsonTypeName("weigh")
  record Weigh(NodeRef primary, String shard, double weight) implements Note {}

  @JsonTypeName("automate")
  record Automate(Policy policy) implements Note {}

  /** For a while, {@code apply} may name no other nodes. It is the first step of its plan. */
  @JsonTypeName("confine")
  record Confine(List<Endpoint> nodes) implements Note {}

  /** The step as an order, for people. */
  default String describe() {
    return switch (this) {
      case Move move -> "Move %s from %s to %s".formatted(brief(move.slots), move.from, move.to);
      case Assign assign -> "Give %s to %s".formatted(brief(assign.slots), assign.node);
      case Join join -> "Join " + brief(join.nodes) + " to the cluster";
      case Replicate step -> "Make " + step.node + " a replica of " + step.primary;
      case Promote promote -> "Make " + promote.node + " its shard's primary";
      case Agree _ -> "Wait until every node knows of the change";
      case Linger linger -> "Wait until clients have left " + brief(linger.nodes);
      case Forget forget -> "Have the cluster forget " + brief(forget.nodes);
      case Reset reset -> "Reset " + reset.node + " to an empty node";
      case Keep keep -> "Have " + keep.node + " end the move " + keep.move + " alone";
      case Follow step ->
          "Make "
              + step.node
              + (step.primary == null ? " a primary" : " a replica of " + step.primary);
      case Enlist enlist -> "Make a group of " + brief(enlist.nodes);
      case Elect elect -> "Make " + elect.node + " the primary in place of the lost one";
      case Change change -> "Change " + change.names + " on " + change.node;
      case Copy copy ->
          "Copy %s from %s, and save that on %s"
              .formatted(copy.names, copy.from, brief(copy.nodes));
      case Manage manage ->
          "Manage the %s of %s"
              .formatted(manage.group == null ? "cluster" : "group", brief(manage.nodes));
      case Mark mark -> "Mark " + mark.node + (mark.drained ? " as drained" : " as in service");
      case Weigh weigh -> "Give the shard of " + weigh.primary + " a weight of " + weigh.weight;
      case Automate automate -> "Set automatic rebalancing: " + automate.policy;
      case Confine confine -> "For a while, let `apply` name only " + brief(confine.nodes);
    };
  }

  private static String brief(List<?> nodes) {
    return nodes.size() > 3
        ? nodes.size() + " nodes"
        : nodes.stream().map(Object::toString).collect(joining(", "));
  }

  private static String brief(SlotSet slots) {
    int ranges = slots.ranges().size();
    return ranges > 3
        ? slots.size() + " slots in " + ranges + " ranges"
        : (slots.size() == 1 ? "slot " : "slots ") + slots;
  }
}
