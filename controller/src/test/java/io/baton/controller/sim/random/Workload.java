package io.baton.controller.sim.random;

import io.baton.controller.sim.random.Command.Value;
import io.baton.node.sim.SimNode;
import io.baton.node.sim.Simulation;
import io.baton.runtime.FaultPoint;
import io.baton.simulator.ClientMachine;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Keeps applications busy: gently as a rule, and hard on the slots of a move that takes a step. */
final class Workload {
  private static final int APPLICATIONS = 3;

  private final Simulation sim;
  private final Dice dice;
  private final List<SimNode> nodes;
  private final Supplier<Application> newApplication;
  private final List<Application> applications;
  private final boolean tokensOnly;
  private int largeValuesLeft;
  private long lastToken;
  private boolean running = true;

  private Workload(
      Simulation sim,
      ClientMachine machine,
      List<SimNode> nodes,
      Audit auditor,
      boolean tokensOnly) {
    this.tokensOnly = tokensOnly;
    this.sim = sim;
    this.dice = new Dice(sim.random());
    this.nodes = nodes;
    this.newApplication = () -> new Application(sim, machine, nodes, auditor);
    this.applications = Stream.generate(newApplication).limit(APPLICATIONS).toList();
    this.largeValuesLeft = dice.percent(25) ? 2 : 0;
    nodes.forEach(node -> node.readRecords(record -> burst(Key.in(record.move().slots()))));
    nodes.forEach(node -> node.watch(this::burstAtFailover));
    tick();
  }

  static Workload ofEverything(
      Simulation sim, ClientMachine machine, List<SimNode> nodes, Audit auditor) {
    return new Workload(sim, machine, nodes, auditor, false);
  }

  /** Only reads, and appends of tokens that are all different. */
  static Workload ofTokens(
      Simulation sim, ClientMachine machine, List<SimNode> nodes, Audit auditor) {
    return new Workload(sim, machine, nodes, auditor, true);
  }

  /** Sends nothing new, and waits for the replies that are owed. */
  void finish() {
    running = false;
    applications.forEach(Application::probe);
    sim.runUntil(
        "every client has its replies", () -> applications.stream().allMatch(Application::isIdle));
  }

  /** On new connections: an old one may lead to a machine that has since lost its power. */
  void readEveryKey() {
    Application reader = newApplication.get();
    for (Key key : Key.ALL.stream().filter(this::isUsed).toList()) {
      reader.queue(key, new Command.Get());
      reader.flush();
      sim.runUntil("the last read has its reply", reader::isIdle);
    }
  }

  private void tick() {
    if (running) {
      sendPipeline(Key.ALL);
      if (dice.percent(5)) {
        dice.pick(applications).probe();
      }
      sim.afterMicros(dice.between(1, tokensOnly ? 30_000 : 10_000), this::tick);
    }
  }

  private void burstAtFailover(FaultPoint point) {
    if (Faults.FAILOVER_STEPS.contains(point)) {
      burst(Key.ALL);
    }
  }

  private void burst(List<Key> keys) {
    if (!keys.isEmpty()) {
      sim.afterMicros(dice.between(0, 1500), () -> sendPipeline(keys));
      sim.afterMicros(dice.between(0, 40_000), () -> sendPipeline(keys));
    }
  }

  private void sendPipeline(List<Key> keys) {
    if (!running) {
      return;
    }
    Application application = dice.pick(applications);
    for (int left = dice.between(1, 4); left > 0; left--) {
      Key key = dice.pick(keys.stream().filter(this::isUsed).toList());
      if (dice.percent(15)) {
        // As a client with an old map would.
        application.queue(key, commandFor(key), dice.pick(nodes));
      } else {
        application.queue(key, commandFor(key));
      }
    }
    application.flush();
  }

  private boolean isUsed(Key key) {
    return !tokensOnly || key.kind() == Key.Kind.TEXT;
  }

  private Command commandFor(Key key) {
    int roll = dice.between(1, 100);
    if (roll <= 30) {
      return new Command.Get();
    }
    if (tokensOnly) {
      return new Command.Append("," + ++lastToken);
    }
    if (roll <= 33 && key.kind() != Key.Kind.TALLY) {
      return new Command.Delete();
    }
    String token = Long.toString(++lastToken * 1000);
    return switch (key.kind()) {
      case TALLY -> new Command.Increment();
      case PAIR -> new Command.Set(new Value(token, Value.NEVER));
      case COUNTER -> roll <= 42 ? set(token) : new Command.Increment();
      case TEXT -> roll <= 42 ? set(padded(token)) : new Command.Append("," + token);
    };
  }

  private Command set(String text) {
    long soon = sim.clock().wallMillis() + dice.between(1, 200);
    return new Command.Set(new Value(text, dice.percent(50) ? soon : Value.NEVER));
  }

  private String padded(String token) {
    if (largeValuesLeft == 0) {
      return token;
    }
    largeValuesLeft--;
    return token + "x".repeat(dice.between(10_000, 150_000));
  }
}
