package io.baton.cli.cluster;

import static java.util.Objects.requireNonNull;

import io.baton.controller.model.Refusal;
import io.baton.controller.model.Request;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * The YAML file of {@code baton cluster apply}. It is read as a tree of text, and builds no
 * objects.
 */
record LayoutFile(Path path) {
  private static final List<String> FIELDS = List.of("shards", "replicas", "nodes");
  private static final String EXPECTED = "the fields are shards, replicas and nodes";

  Request.Apply read() throws IOException {
    Map<String, Node> fields = fields(parse());
    for (String name : FIELDS) {
      if (!fields.containsKey(name)) {
        throw Refusal.invalid("%s: %s is missing", path, name);
      }
    }
    Node nodes = requireNonNull(fields.get("nodes"));
    int shards = number(requireNonNull(fields.get("shards")));
    int replicas = number(requireNonNull(fields.get("replicas")));
    List<String> addresses = addresses(nodes);
    try {
      return new Request.Apply(shards, replicas, addresses);
    } catch (Refusal e) {
      throw Refusal.invalid("%s: %s", path, e.body().message());
    }
  }

  private @Nullable Node parse() throws IOException {
    try (var text = new UnicodeReader(Files.newInputStream(path))) {
      return new Yaml().compose(text);
    } catch (MarkedYAMLException e) {
      throw Refusal.invalid(
          "%s, line %d: %s", path, e.getProblemMark().getLine() + 1, e.getProblem());
    } catch (YAMLException e) {
      throw Refusal.invalid("%s is not YAML: %s", path, String.valueOf(e.getMessage()));
    }
  }

  private Map<String, Node> fields(@Nullable Node root) {
    if (!(root instanceof MappingNode mapping)) {
      throw Refusal.invalid("%s states no cluster; %s", path, EXPECTED);
    }
    Map<String, Node> fields = new HashMap<>();
    for (NodeTuple field : mapping.getValue()) {
      String name = text(field.getKeyNode()).toLowerCase(Locale.ROOT);
      if (!FIELDS.contains(name)) {
        throw at(field.getKeyNode(), "'" + name + "' is unknown; " + EXPECTED);
      } else if (fields.put(name, field.getValueNode()) != null) {
        throw at(field.getKeyNode(), name + " is given twice");
      }
    }
    return fields;
  }

  private List<String> addresses(Node list) {
    if (!(list instanceof SequenceNode nodes)) {
      throw at(list, "nodes must be a list of HOST:PORT");
    }
    Set<String> addresses = new LinkedHashSet<>();
    for (Node node : nodes.getValue()) {
      String address = text(node);
      if (Endpoint.tryParse(address).isEmpty()) {
        throw at(node, "'" + address + "' is not HOST:PORT");
      } else if (!addresses.add(address.toLowerCase(Locale.ROOT))) {
        throw at(node, address + " is named twice");
      }
    }
    return List.copyOf(addresses);
  }

  private int number(Node node) {
    if (!text(node).matches("\\d{1,4}")) {
      throw at(node, "'" + text(node) + "' is not a number from 0 to 4096");
    }
    return Integer.parseInt(text(node));
  }

  private String text(Node node) {
    if (node instanceof ScalarNode scalar) {
      return scalar.getValue();
    }
    throw at(node, "a single value is expected here");
  }

  private Refusal at(Node node, String cause) {
    return Refusal.invalid(
        "%s, line %d: %s",
        path, node.getStartMark().getLine() + 1, cause.replaceAll("\\p{Cntrl}", "?"));
  }
}
