package io.baton.proxy.sim;

import io.baton.proxy.backend.Backend;
import io.baton.proxy.backend.BackendOptions;
import io.baton.proxy.backend.ProxyEnvironment;
import io.baton.proxy.gateway.GatewayOptions;
import io.baton.proxy.gateway.Tunnels;
import io.baton.proxy.memory.BufferBudget;
import io.baton.proxy.session.ProxyClients;
import io.baton.runtime.Endpoint;
import io.baton.simulator.Machine;
import io.baton.simulator.SimLog;
import io.baton.simulator.World;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A machine that runs a production proxy or gateway, on one thread. */
final class SimFront extends Machine {
  static final long TIMEOUT_MILLIS = 8000;

  private static final int MAX_CLIENTS = 1000;

  private final BufferBudget budget = new BufferBudget(256 << 20);

  private SimFront(String name, World world) {
    super(name, world);
  }

  static SimFront proxy(String name, World world, List<? extends Machine> seeds) {
    var front = new SimFront(name, world);
    front.process().runNow(() -> front.runProxy(endpoints(seeds)));
    world.runFor(10);
    return front;
  }

  static SimFront gateway(World world, List<? extends Machine> seeds, boolean proxies) {
    return gateway(world, seeds, proxies, Duration.ofSeconds(1));
  }

  static SimFront gateway(
      World world,
      List<? extends Machine> seeds,
      boolean proxies,
      @Nullable Duration drainTimeout) {
    var front = new SimFront("gateway", world);
    var options =
        new GatewayOptions(
            front.address(), PORT, 0, endpoints(seeds), proxies, drainTimeout, MAX_CLIENTS);
    front.process().runNow(() -> front.runGateway(options));
    return front;
  }

  private static List<Endpoint> endpoints(List<? extends Machine> machines) {
    return machines.stream().map(Machine::endpoint).toList();
  }

  private void runProxy(List<Endpoint> seeds) {
    var options =
        new BackendOptions(seeds, List.of(), BackendOptions.ReadFrom.PRIMARY, TIMEOUT_MILLIS);
    var backend = new Backend(environment(), options, budget);
    listen(
        PORT,
        new ProxyClients(MAX_CLIENTS, /* protectedMode= */ true, () -> "").addThread(backend)
            ::admit);
    var _ = backend.start();
  }

  private void runGateway(GatewayOptions options) {
    var tunnels = new Tunnels(environment(), options, budget, MAX_CLIENTS);
    listen(PORT, tunnels::admit);
    tunnels.watch();
  }

  private ProxyEnvironment environment() {
    return new ProxyEnvironment(
        process(),
        process()::post,
        this::dial,
        clock(),
        timeline.random().split(),
        new SimLog(this::note));
  }
}
