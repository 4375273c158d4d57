package io.baton.proxy.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.node.sim.SimNode;
import io.baton.node.sim.Simulation;
import io.baton.simulator.ClientMachine;
import io.baton.simulator.SimClient;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A gateway on its default settings, before a pair. */
class GatewayDefaultsTest {
  @AutoClose private final Simulation sim = new Simulation(1, Set.of());
  private final ClientMachine app = sim.clientMachine("app");
  private final SimNode primary = sim.node("x", ProxyScenario.SETTINGS).start();
  private final SimNode replica =
      sim.node("x1", ProxyScenario.SETTINGS)
          .configure("replicaof " + primary.address() + " 6379")
          .start();
  private final SimFront gateway = SimFront.gateway(sim, List.of(replica), false, null);

  GatewayDefaultsTest() {
    sim.pollUntil("the pair is in step", () -> replica.isInStepWith(primary));
  }

  @Test
  void aConnectionStaysForAsLongAsItsNodeForwards() {
    SimClient client = app.connect(gateway);
    client.call("INCR n");
    primary.run("FAILOVER");
    sim.runFor(100_000);
    assertThat(client.call("INCR n")).isEqualTo("2");

    primary.run("REPLICAOF " + replica.address() + " 1");
    sim.runUntil("it is closed", () -> !client.isOpen());
  }

  @Test
  void aSlowPrimaryIsNamedAsSuch() {
    primary.pause();

    assertThat(app.connect(gateway).call("PING"))
        .startsWith("-MASTERDOWN")
        .endsWith(primary.endpoint() + ": it did not answer");
  }
}
