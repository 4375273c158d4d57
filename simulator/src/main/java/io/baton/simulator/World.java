package io.baton.simulator;

import io.baton.runtime.Clock;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;

/**
 * A world of machines in which everything follows from a seed. Time passes only inside the methods
 * that wait for something. An exception that escapes a process comes out of those methods.
 */
public class World {
  private final Timeline timeline;
  private final Network network;

  public World(long seed) {
    this.timeline = new Timeline(seed);
    this.network = new Network(timeline.random());
  }

  public ClientMachine clientMachine(String name) {
    return new ClientMachine(name, this);
  }

  public final void setWiring(Wiring wiring) {
    network.setWiring(wiring);
  }

  public final Clock clock() {
    return timeline;
  }

  public final RandomGenerator random() {
    return timeline.random();
  }

  public final void afterMicros(long micros, Runnable action) {
    timeline.after(micros * Timeline.MICROSECOND, action);
  }

  public final void runFor(long millis) {
    timeline.runFor(millis);
  }

  /** Stops at the first event after which the condition holds. Fails after a simulated minute. */
  public final void runUntil(String what, BooleanSupplier condition) {
    timeline.runUntil(what, condition);
  }

  /**
   * Like {@link #runUntil}, but looks only now and then, and ever more rarely, for a costly
   * condition.
   */
  public final void pollUntil(String what, BooleanSupplier condition) {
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
  public final void heal() {
    network.heal();
  }

  /** The latest lines that programs logged and faults left, each with its time in milliseconds. */
  public final List<String> trace() {
    return timeline.trace();
  }

  final Timeline timeline() {
    return timeline;
  }

  final Network network() {
    return network;
  }
}
