package io.baton.doctor;

import io.baton.doctor.Finding.Kind;
import io.baton.protocol.peer.GroupStatus;
import java.util.Optional;
import java.util.function.Consumer;

/** Checks that standalone nodes have a primary, and are one group. */
record GroupAvailability(Examination exam, Consumer<Finding> findings) {
  void check() {
    Optional<NodeFacts> leader =
        exam.primaries().stream()
            .filter(node -> node.group() == null || node.group().role() == GroupStatus.Role.LEADING)
            .findFirst();
    if (leader.isEmpty()) {
      findings.accept(
          new Finding(
              Kind.NO_PRIMARY,
              "No node is the primary, so no write succeeds.",
              "Start the primary, or wait for a failover. To promote a replica by hand, send it "
                  + (exam.nodes().stream().allMatch(node -> groupOf(node).isEmpty())
                      ? "REPLICAOF NO ONE."
                      : "GROUP LEAD.")));
    }
    String group =
        exam.nodes().stream()
            .map(GroupAvailability::groupOf)
            .filter(id -> !id.isEmpty())
            .findFirst()
            .orElse("");
    for (NodeFacts node : exam.nodes()) {
      if (exam.members().contains(node.address()) && !groupOf(node).equals(group)) {
        findings.accept(
            new Finding(
                Kind.LEFT_GROUP,
                node.address() + " has left the group, which stops failovers.",
                "Make it a replica, or stop it. Then run: baton cluster adopt "
                    + leader.map(each -> each.address().toString()).orElse("PRIMARY")));
      }
    }
  }

  private static String groupOf(NodeFacts node) {
    return node.group() == null ? "" : node.group().group();
  }
}
