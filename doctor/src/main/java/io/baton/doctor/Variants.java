package io.baton.doctor;

import io.baton.protocol.peer.NodeSettings;
import io.baton.protocol.peer.NodeUsers;
import io.baton.runtime.Endpoint;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The values that nodes have for one setting or user.
 *
 * @param values the commonest first. Secrets are hidden, so two may read alike
 */
public record Variants(String name, List<Variant> values) {
  /** The value is absent on nodes that lack the setting or user. */
  public record Variant(@Nullable String value, List<Endpoint> nodes) {}

  public static List<Variants> ofSettings(Map<Endpoint, Map<String, String>> byNode) {
    return compare(byNode, NodeSettings::show);
  }

  public static List<Variants> ofUsers(Map<Endpoint, NodeUsers> byNode) {
    Map<Endpoint, Map<String, String>> texts = new LinkedHashMap<>();
    byNode.forEach((node, users) -> texts.put(node, users.texts()));
    return compare(texts, (_, text) -> NodeUsers.withoutSecrets(text));
  }

  private static List<Variants> compare(
      Map<Endpoint, Map<String, String>> byNode, BinaryOperator<String> show) {
    return byNode.values().stream()
        .flatMap(own -> own.keySet().stream())
        .distinct()
        .sorted()
        .map(name -> new Variants(name, variants(byNode, name, show)))
        .toList();
  }

  private static List<Variant> variants(
      Map<Endpoint, Map<String, String>> byNode, String name, BinaryOperator<String> show) {
    Map<Optional<String>, List<Endpoint>> nodes = new LinkedHashMap<>();
    byNode.forEach(
        (node, own) ->
            nodes
                .computeIfAbsent(Optional.ofNullable(own.get(name)), _ -> new ArrayList<>())
                .add(node));
    return nodes.entrySet().stream()
        .map(
            each ->
                new Variant(
                    each.getKey().map(value -> show.apply(name, value)).orElse(null),
                    each.getValue()))
        .sorted(Comparator.comparingInt(variant -> -variant.nodes.size()))
        .toList();
  }
}
