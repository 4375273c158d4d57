package io.baton.controller.plan;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.baton.controller.model.Addresses;
import io.baton.controller.model.Refusal;
import io.baton.controller.survey.ControllerSession;
import io.baton.controller.survey.Facts;
import io.baton.controller.survey.RetryableException;
import io.baton.controller.survey.Survey;
import io.baton.remote.topology.NodeRef;
import io.baton.remote.topology.NodeView;
import io.baton.remote.topology.TopologyView;
import io.baton.runtime.Endpoint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The nodes that a request names: members of the cluster, or outside nodes that were asked
 * directly.
 */
final class NamedNodes {
  private static final Pattern ID_PREFIX = Pattern.compile("[0-9a-f]{6,40}");

  private final Map<String, NodeView> members = new HashMap<>();
  private final Map<String, TopologyView> outsiders = new HashMap<>();
  private final Map<String, Survey> newcomers = new HashMap<>();

  /** A node that is to join. */
  record Newcomer(NodeRef ref, Facts facts, Placement.Site site) {
    Newcomer(NodeView node, Facts facts) {
      this(node.ref(), facts, Placement.Site.of(node, facts));
    }
  }

  private NamedNodes() {}

  /** An address that the cluster does not list may still be another name of a member. */
  static CompletableFuture<NamedNodes> resolve(
      ControllerSession session, List<String> names, @Nullable Survey cluster) {
    var resolved = new NamedNodes();
    List<NodeView> all = cluster == null ? List.of() : cluster.view().members();
    List<String> unlisted = new ArrayList<>();
    for (String name : names) {
      find(name, all)
          .ifPresentOrElse(member -> resolved.members.put(name, member), () -> unlisted.add(name));
    }
    return ControllerSession.forEach(unlisted, name -> resolved.ask(session, name, all))
        .thenApply(_ -> resolved);
  }

  /** Whether a name is a node's address, or the start of its ID. */
  static boolean means(String name, NodeRef node) {
    return Endpoint.tryParse(name)
        .map(node.address()::equals)
        .orElse(isIdPrefix(name) && node.id().startsWith(name));
  }

  private static boolean isIdPrefix(String name) {
    return ID_PREFIX.matcher(name).matches();
  }

  private static Optional<NodeView> find(String name, List<NodeView> all) {
    Optional<Endpoint> address = Endpoint.tryParse(name);
    if (address.isPresent()) {
      return all.stream().filter(member -> member.isAt(address.get())).findFirst();
    }
    if (!isIdPrefix(name)) {
      throw Refusal.invalid("'%s' is neither HOST:PORT nor at least 6 digits of a node's ID", name);
    }
    List<NodeView> matches = all.stream().filter(member -> member.id().startsWith(name)).toList();
    if (matches.size() != 1) {
      throw Refusal.because(
          "%d nodes of the cluster have an ID that begins with %s; name it as HOST:PORT",
          matches.size(), name);
    }
    return Optional.of(matches.getFirst());
  }

  private CompletableFuture<Boolean> ask(
      ControllerSession session, String name, List<NodeView> all) {
    Endpoint address = Addresses.parse(name);
    CompletableFuture<TopologyView> asked =
        RetryableException.recover(
            session.nodes().viewAt(address), failure -> failedFuture(unusable(failure)));
    return asked.thenCompose(
        view -> {
          all.stream()
              .filter(member -> member.id().equals(view.myself().id()))
              .forEach(member -> members.put(name, member));
          outsiders.put(name, view);
          return view.members().size() > 1
              ? completedFuture(true)
              : Survey.of(session, view.withNamesOf(List.of(view.myself().ref().at(address))))
                  .thenApply(alone -> newcomers.put(name, alone) == null);
        });
  }

  private static Refusal unusable(RetryableException failure) {
    return Refusal.because(
        "%s; check the address, and that a node runs there with --cluster-enabled yes",
        failure.reason());
  }

  boolean isMember(String name) {
    return members.containsKey(name);
  }

  NodeView member(String name) {
    NodeView member = members.get(name);
    if (member == null) {
      throw Refusal.because(
          "%s is not in this cluster; `baton cluster status` lists its nodes", name);
    }
    return member;
  }

  /** The cluster of a node that is not listed in the managed one. */
  TopologyView viewOf(String name) {
    return requireNonNull(outsiders.get(name));
  }

  String shardOf(String name) {
    return (isMember(name) ? member(name) : viewOf(name).myself()).shard();
  }

  /** The node must be alone and empty. */
  Newcomer newcomer(String name) {
    Survey alone = newcomers.get(name);
    if (alone == null) {
      throw Refusal.because(
          "%s belongs to another cluster, of %d nodes; remove it there, or send it CLUSTER RESET",
          name, viewOf(name).members().size());
    }
    NodeView node = alone.view().myself();
    Facts facts = alone.facts(node);
    RetryableException.unless(facts.answers(), facts.problem());
    if (facts.keys() > 0 || !node.slots().isEmpty()) {
      throw Refusal.because(
          "%s is not empty: it has %,d keys and %,d slots; use an empty node, or wipe it with"
              + " FLUSHALL and CLUSTER RESET",
          name, facts.keys(), node.slots().size());
    }
    return new Newcomer(node, facts);
  }

  static void requireDistinct(List<Newcomer> nodes) {
    Set<String> seen = new HashSet<>();
    for (Newcomer node : nodes) {
      if (!seen.add(node.ref.id())) {
        throw Refusal.invalid(
            "the node %s is named twice, or two nodes have a copy of one cluster file", node.ref);
      }
    }
  }
}
