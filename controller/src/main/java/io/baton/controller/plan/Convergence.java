package io.baton.controller.plan;

import io.baton.controller.model.Addresses;
import io.baton.controller.model.Request;
import io.baton.controller.survey.RetryableException;
import io.baton.controller.survey.Survey;
import io.baton.remote.topology.NodeView;
import io.baton.remote.topology.ShardView;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Works out which requests lead from the cluster as it is to the one that is wanted. Nodes that
 * stay keep their data, and a node leaves its shard only after its replacement has joined.
 */
final class Convergence {
  private final Request.Apply wanted;
  private final Survey survey;
  private final NamedNodes names;

  /** The name that the request has for each member that stays, by ID. */
  private final Map<String, String> listed = new HashMap<>();

  /** The listed nodes that have no work, or will have none by then. */
  private final List<String> spare = new ArrayList<>();

  private final List<Stage> stages = new ArrayList<>();

  record Stage(String summary, Request request) {}

  /** Each of the names was asked directly, since another node may have taken a member's. */
  Convergence(Request.Apply wanted, Survey survey, NamedNodes names) {
    this.wanted = wanted;
    this.survey = survey;
    this.names = names;
  }

  /** Refuses a member that does not answer, or data that could not be moved, before any stage. */
  List<Stage> stages() {
    sortNodes();
    survey.view().members().stream().filter(this::isDisplaced).forEach(this::remove);
    List<ShardView> kept =
        survey.view().shards().stream()
            .filter(shard -> !shard.slots().isEmpty())
            .sorted(
                Comparator.<ShardView>comparingInt(shard -> -staying(shard).size())
                    .thenComparingInt(
                        shard -> staying(shard).stream().mapToInt(wanted.nodes()::indexOf).sum()))
            .limit(wanted.shards())
            .toList();
    survey.view().shards().stream().filter(shard -> !kept.contains(shard)).forEach(this::dissolve);
    kept.forEach(this::trim);
    kept.forEach(this::staff);
    for (int count = kept.size(); count < wanted.shards(); count++) {
      List<String> nodes = fill(List.of());
      stages.add(
          new Stage(
              "add a shard of " + String.join(", ", nodes),
              new Request.AddShard(nodes.getFirst(), nodes.subList(1, nodes.size()), null)));
    }
    return stages;
  }

  private void sortNodes() {
    for (String name : wanted.nodes()) {
      memberAt(name)
          .ifPresentOrElse(
              member -> listed.put(answering(member, "").id(), name), () -> spare.add(name));
    }
    survey.view().shards().stream()
        .filter(shard -> !shard.slots().isEmpty())
        .forEach(
            shard ->
                answering(
                    shard.primary(),
                    ", and its shard's data would be lost; wait for a failover, or see `baton"
                        + " cluster remove-shard --lost`"));
  }

  private NodeView answering(NodeView member, String consequence) {
    RetryableException.unless(
        survey.facts(member).answers(), survey.facts(member).problem() + consequence);
    return member;
  }

  /** The primary comes first, if it stays. */
  private List<String> staying(ShardView shard) {
    return shard.members().stream()
        .flatMap(member -> Stream.ofNullable(listed.get(member.id())))
        .toList();
  }

  private void dissolve(ShardView shard) {
    stages.add(
        new Stage("remove " + shard, new Request.RemoveShard(shard.primary().id(), null, false)));
    spare.addAll(staying(shard));
  }

  private void trim(ShardView shard) {
    staying(shard).stream()
        .skip(1L + wanted.replicas())
        .forEach(
            name -> {
              stages.add(
                  new Stage("take " + name + " out of its shard", new Request.RemoveNode(name)));
              spare.add(name);
            });
  }

  private void staff(ShardView shard) {
    List<String> present = staying(shard).stream().limit(1L + wanted.replicas()).toList();
    List<String> all = fill(present);
    for (String name : all.subList(present.size(), all.size())) {
      stages.add(
          new Stage(
              "add " + name + " to " + shard, new Request.AddReplica(name, shard.primary().id())));
    }
    if (!listed.containsKey(shard.primary().id())) {
      stages.add(
          new Stage("switch over to " + all.getFirst(), new Request.Switchover(all.getFirst())));
    }
    shard.members().stream()
        .filter(member -> !listed.containsKey(member.id()) && !isDisplaced(member))
        .forEach(this::remove);
  }

  private void remove(NodeView member) {
    stages.add(new Stage("remove " + member, new Request.RemoveNode(member.id())));
  }

  /**
   * Whether an empty node has its name, as after the loss of its disk. It must go before that
   * joins.
   */
  private boolean isDisplaced(NodeView member) {
    return !listed.containsKey(member.id())
        && wanted.nodes().stream().map(Addresses::parse).anyMatch(member::isAt);
  }

  private Optional<NodeView> memberAt(String name) {
    return survey.view().member(names.viewOf(name).myself().id());
  }

  /** Makes up a shard's number with the spare nodes that are furthest from its others. */
  private List<String> fill(List<String> present) {
    List<String> all = new ArrayList<>(present);
    while (all.size() <= wanted.replicas()) {
      String next =
          Collections.min(
              spare,
              Comparator.comparingInt(
                  name -> all.stream().map(this::site).mapToInt(site(name)::closeness).sum()));
      spare.remove(next);
      all.add(next);
    }
    return all;
  }

  private Placement.Site site(String name) {
    return memberAt(name)
        .map(member -> Placement.Site.of(member, survey.facts(member)))
        .orElseGet(() -> names.newcomer(name).site());
  }
}
