package io.baton.controller.sim.random;

import io.baton.controller.sim.SimController;
import io.baton.node.sim.SimCluster;
import io.baton.node.sim.SimNode;
import io.baton.runtime.FaultPoint;
import java.util.List;
import java.util.Optional;

/** A cluster or a standalone group, as faults and checks see both. */
interface SimShards {
  List<SimNode> nodes();

  /** The nodes that began in one shard with this one. */
  List<SimNode> shardOf(SimNode node);

  /** The node of that shard that has led last. It may be down. */
  SimNode primaryOf(SimNode node);

  /** A fault that lasts this long makes a node count as failed. */
  int timeoutMillis();

  /** The code of the error that a node gives while it may not serve. */
  String downCode();

  /** Whether faults are to strike at this point. */
  boolean isStep(FaultPoint point);

  Optional<SimController> controller();

  record OfCluster(SimCluster cluster) implements SimShards {
    @Override
    public List<SimNode> nodes() {
      return cluster.nodes();
    }

    @Override
    public List<SimNode> shardOf(SimNode node) {
      return cluster.machinesOf(node);
    }

    @Override
    public SimNode primaryOf(SimNode node) {
      return cluster.shardOf(node).primary();
    }

    @Override
    public int timeoutMillis() {
      return RandomRun.NODE_TIMEOUT_MILLIS;
    }

    @Override
    public String downCode() {
      return "-CLUSTERDOWN";
    }

    @Override
    public boolean isStep(FaultPoint point) {
      return Faults.FAILOVER_STEPS.contains(point);
    }

    @Override
    public Optional<SimController> controller() {
      return Optional.empty();
    }
  }
}
