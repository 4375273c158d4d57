package io.baton.verify.sim;

import io.baton.cluster.model.SafetyRule;
import io.baton.runtime.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;

/**
 * A world of machines in which everything follows from a seed. Time passes only inside the methods
 * that wait for something. An exception that escapes a node comes out of those methods.
 */
public final class Simulation implements AutoCloseable {
  private final Timeline timeline;
  private final Network network;
  private final Set<SafetyRule> waivedRules;
  private final List<SimNode> nodes = new ArrayList<>();

  public Simulation(long seed, Set<SafetyRule> waivedRules) {
    this.timeline = new Timeline(seed);
    this.network = new Network(timeline.random());
    this.waivedRules = waivedRules;
  }

  /** Adds a machine with these lines in its configuration file. Its node is not yet started. */
  public SimNode node(String name, String... configuration) {
    var node = new SimNode(name, timeline, network, waivedRules);
    network.add(node);
    nodes.add(node);
    return node.configure(configuration);
  }

  /** Adds a machine, and starts a controller on it. */
  public SimController controller(String name) {
    var controller = new SimController(name, timeline, network);
    network.add(controller);
    controller.start();
    return controller;
  }

  public ClientMachine clientMachine(String name) {
    var machine = new ClientMachine(name, timeline, network);
    network.add(machine);
    return machine;
  }

  public void setWiring(Wiring wiring) {
    network.setWiring(wiring);
  }

  public Clock clock() {
    return timeline;
  }

  public RandomGenerator random() {
    return timeline.random();
  }

  public void afterMicros(long micros, Runnable action) {
    timeline.after(micros * Timeline.MICROSECOND, action);
  }

  public void runFor(long millis) {
    timeline.runFor(millis);
  }

  /** Stops at the first event after which the condition holds. Fails after a simulated minute. */
  public void runUntil(String what, BooleanSupplier condition) {
    timeline.runUntil(what, condition);
  }

  /**
   * Like {@link #runUntil}, but looks only now and then, and ever more rarely, for a costly
   * condition.
   */
  public void pollUntil(String what, BooleanSupplier condition) {
    long began = timeline.millis();
    while (!condition.getAsBoolean()) {
      long waited = timeline.millis() - began;
      if (waited > Timeline.PATIENCE_MILLIS) {
        throw new WaitedInVain(what, waited);
      }
      timeline.runFor(2 + waited / 4);
    }
  }

  /** Ends every partition. */
  public void heal() {
    network.heal();
  }

  /** The latest lines that nodes logged and faults left, each with its time in milliseconds. */
  public List<String> trace() {
    return timeline.trace();
  }

  /** Frees the nodes' memory. */
  @Override
  public void close() {
    nodes.forEach(SimNode::free);
  }
}
