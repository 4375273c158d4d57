package io.baton.controller.plan;

import io.baton.controller.survey.Facts;
import io.baton.remote.topology.NodeView;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Groups nodes into shards so that losing one zone or host takes as little as it can from each. */
final class Placement {
  /** Where a node runs. The zone may be empty. */
  record Site(String zone, String host) {
    /** Two names may be one machine's, so the address counts. */
    static Site of(NodeView node, Facts facts) {
      return new Site(facts.zone(), node.listedAt().host());
    }

    /** The failure domain: the zone, or without one the host. */
    String domain() {
      return zone.isEmpty() ? "host " + host : "zone " + zone;
    }

    /**
     * How likely two nodes are to fail together, from 0 to 2, by whether they share a zone and a
     * host.
     */
    int closeness(Site other) {
      return (domain().equals(other.domain()) ? 1 : 0) + (host.equals(other.host) ? 1 : 0);
    }
  }

  private Placement() {}

  /**
   * Gives each shard's nodes, primary first, as positions in the list. Nodes are lined up by zone
   * and host and dealt round, so those of one place meet in a shard only if they outnumber the
   * shards. If all are in one place, the first nodes are the primaries.
   */
  static List<List<Integer>> arrange(List<Site> sites, int shardCount) {
    List<String> domains = sites.stream().map(Site::domain).distinct().toList();
    List<String> hosts = sites.stream().map(Site::host).distinct().toList();
    List<Integer> line =
        IntStream.range(0, sites.size())
            .boxed()
            .sorted(
                Comparator.<Integer>comparingInt(node -> domains.indexOf(sites.get(node).domain()))
                    .thenComparingInt(node -> hosts.indexOf(sites.get(node).host())))
            .toList();
    List<List<Integer>> shards = new ArrayList<>();
    Map<String, Integer> primaries = new HashMap<>();
    for (int shard = 0; shard < shardCount; shard++) {
      List<Integer> nodes = new ArrayList<>();
      for (int i = shard; i < line.size(); i += shardCount) {
        nodes.add(line.get(i));
      }
      // Primaries vote, so no place should have more of them than it must.
      nodes.sort(
          Comparator.comparingInt(node -> primaries.getOrDefault(sites.get(node).domain(), 0)));
      primaries.merge(sites.get(nodes.getFirst()).domain(), 1, Integer::sum);
      shards.add(nodes);
    }
    return shards;
  }

  /** The place whose loss would take a whole shard, replicas and all. */
  static Optional<String> sharedDomain(List<Site> shard) {
    List<String> domains = shard.stream().map(Site::domain).distinct().toList();
    return shard.size() > 1 && domains.size() == 1
        ? Optional.of(domains.getFirst())
        : Optional.empty();
  }
}
