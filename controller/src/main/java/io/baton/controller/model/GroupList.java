package io.baton.controller.model;

import io.baton.runtime.Endpoint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The standalone groups that a controller manages, as their nodes describe them just now. */
public record GroupList(List<Group> groups) {
  /** It has no primary while none answers. */
  public record Group(String name, @Nullable Endpoint primary, int nodes, List<String> problems) {
    public static Group of(String name, Status status) {
      List<Status.Node> nodes =
          status.shards().stream().flatMap(shard -> shard.nodes().stream()).toList();
      Endpoint primary =
          nodes.stream()
              .filter(node -> node.role() == Status.Role.PRIMARY)
              .map(Status.Node::address)
              .findFirst()
              .orElse(null);
      return new Group(name, primary, nodes.size(), status.problems());
    }
  }
}
