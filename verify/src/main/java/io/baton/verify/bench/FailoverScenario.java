package io.baton.verify.bench;

import io.baton.cli.local.LocalCluster;
import io.baton.cli.local.NodeProcess;
import io.baton.net.Ports;
import io.baton.protocol.KeySlot;
import io.baton.protocol.resp.Reply;
import io.baton.remote.blocking.RespClient;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * One shard of three has a replica. Its two nodes swap roles on request, and then one is killed.
 */
final class FailoverScenario implements Scenario {
  private static final int SHARDS = 3;
  private static final int LATER_FAILOVERS = 3;
  private static final Duration NODE_TIMEOUT = Duration.ofSeconds(2);
  private static final Duration WARM_UP = Duration.ofSeconds(3);
  private static final Duration PROBE_INTERVAL = Duration.ofMillis(2);
  private static final Duration REPAIR_LIMIT = Duration.ofSeconds(60);

  /**
   * Redis votes to replace any one primary only once in two node timeouts, which is two windows.
   */
  private static final Duration WINDOW = NODE_TIMEOUT.plusMillis(100);

  private final Keys keys;

  FailoverScenario(int keys) {
    this.keys = new Keys(keys, 0, KeySlot.COUNT / SHARDS - 1);
  }

  @Override
  public String description() {
    return String.format(
        Locale.ROOT,
        "Failover: a primary with %,d keys and its replica swap roles %d times while a client"
            + " writes %,d times a second. Then the primary is killed. The node timeout is %d s.",
        keys.count(),
        1 + LATER_FAILOVERS,
        Writer.PER_SECOND,
        NODE_TIMEOUT.toSeconds());
  }

  @Override
  public void run(Contender contender, Path dir, Results results)
      throws IOException, InterruptedException {

    try (var cluster = new LocalCluster(contender.program(dir), dir, directives())) {
      List<NodeProcess> nodes = cluster.startNodes(Ports.free(SHARDS + 1));
      cluster.form(nodes, SHARDS);
      List<NodeProcess> pair = List.of(nodes.getFirst(), nodes.getLast());
      keys.loadInto(pair.getFirst());
      cluster.awaitSettled();
      Proc.awaitIdle(nodes);

      var writer = Writer.of(keys, pair.getFirst(), pair.getLast());
      try (var load = new Load(List.of(writer))) {
        load.quietFor(WARM_UP);
        for (int failover = 0; failover <= LATER_FAILOVERS; failover++) {
          pair = pair.reversed();
          Load.Window<?> window = promote(pair.getFirst(), load);
          window.addTo(results, contender, failover == 0 ? "First failover" : "Later failovers");
          results.addTimeline(contender, window);
          cluster.awaitSettled();
        }
        load.quietFor(WINDOW).addQuiet(results, contender, "No failover");
      }
      Duration outage = crash(pair.getFirst(), pair.getLast(), keys);
      results.add(
          contender, Metric.cost("Crash: until writes succeed, s", 2), outage.toNanos() / 1e9);
    }
  }

  static List<String> directives() {
    List<String> directives = new ArrayList<>(Contender.DIRECTIVES);
    directives.addAll(List.of("--cluster-node-timeout", "" + NODE_TIMEOUT.toMillis()));
    return directives;
  }

  static Load.Window<?> promote(NodeProcess replica, Load load)
      throws IOException, InterruptedException {
    Load.Window<?> window = load.after(replica, WINDOW, "CLUSTER", "FAILOVER");
    if (replica.self().isReplica()) {
      throw new IOException(replica + " did not take over within " + WINDOW.toMillis() + " ms");
    }
    return window;
  }

  static Duration crash(NodeProcess primary, NodeProcess replica, Keys keys)
      throws IOException, InterruptedException {
    try (RespClient client = replica.connect()) {
      long start = System.nanoTime();
      primary.kill();
      while (client.call(set(keys.get(0))) instanceof Reply.Failure(String refusal)) {
        if (System.nanoTime() - start > REPAIR_LIMIT.toNanos()) {
          throw new IOException(replica + " did not take over: " + refusal);
        }
        Thread.sleep(PROBE_INTERVAL);
      }
      Duration outage = Duration.ofNanos(System.nanoTime() - start);
      long kept = client.require("DBSIZE").asLong();
      if (kept != keys.count()) {
        throw new IOException(replica + " has " + kept + " keys instead of " + keys.count());
      }
      return outage;
    }
  }

  private static String[] set(String key) {
    return new String[] {"SET", key, Keys.VALUE};
  }
}
