package io.baton.simulator;

/** A machine where applications run. */
public final class ClientMachine extends Machine {
  ClientMachine(String name, World world) {
    super(name, world);
  }

  public SimClient connect(Machine server) {
    return new SimClient(timeline, listener -> dial(server.endpoint(), listener));
  }
}
