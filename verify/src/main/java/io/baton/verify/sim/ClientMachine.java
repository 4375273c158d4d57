package io.baton.verify.sim;

/** A machine where applications run. */
public final class ClientMachine extends Machine {
  ClientMachine(String name, Timeline timeline, Network network) {
    super(name, timeline, network);
  }

  public SimClient connect(SimNode node) {
    return new SimClient(timeline, listener -> dial(node.endpoint(), listener));
  }
}
