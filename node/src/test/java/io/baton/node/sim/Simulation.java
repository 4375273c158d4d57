package io.baton.node.sim;

import io.baton.cluster.model.SafetyRule;
import io.baton.simulator.World;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** A world in which production nodes run. */
public final class Simulation extends World implements AutoCloseable {
  private final Set<SafetyRule> waivedRules;
  private final List<SimNode> nodes = new ArrayList<>();

  public Simulation(long seed, Set<SafetyRule> waivedRules) {
    super(seed);
    this.waivedRules = waivedRules;
  }

  /** Adds a machine with these lines in its configuration file. Its node is not yet started. */
  public SimNode node(String name, String... configuration) {
    var node = new SimNode(name, this, waivedRules);
    nodes.add(node);
    return node.configure(configuration);
  }

  /** Frees the nodes' memory. */
  @Override
  public void close() {
    nodes.forEach(SimNode::free);
  }
}
