package io.baton.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.cli.local.LocalController;
import io.baton.cli.local.LocalGroup;
import io.baton.cli.local.ServerProgram;
import io.baton.controller.model.Request;
import io.baton.net.Ports;
import io.baton.proxy.gateway.Gateway;
import io.baton.proxy.gateway.GatewayOptions;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.slf4j.helpers.NOPLogger;

/** Swaps the roles of a standalone pair behind a gateway while clients check every reply. */
public final class SwitchoverDemo {
  private static final int SWITCHOVERS = 5;
  private static final Duration BETWEEN = Duration.ofMillis(500);

  private final int keys;
  private final PrintStream out;

  public SwitchoverDemo(int keys, PrintStream out) {
    this.keys = keys;
    this.out = out;
  }

  /** Returns whether the clients saw nothing wrong. */
  public boolean run(Path dir) throws IOException, InterruptedException {
    out.println("Starting a primary, its replica, a gateway and a controller...");
    List<Ports> ports = Ports.free(4);
    var address = new Endpoint(Ports.HOST, ports.get(2).client());
    List<String> directives = List.of("--save=", "--redirect-announce-address", address.toString());
    try (var group =
            LocalGroup.start(ServerProgram.baton(), dir, ports.subList(0, 2), _ -> directives);
        var controller = LocalController.start(dir.resolve("controller"), ports.get(3).client());
        var _ =
            Gateway.start(
                GatewayOptions.of(address, List.of(group.awaitPrimary().endpoint())),
                NOPLogger.NOP_LOGGER)) {
      var progress = new PrintWriter(out, true, UTF_8);
      controller.require(new Request.Adopt(group.awaitSettled().endpoint().toString()), progress);
      LoadReport.Change switchovers =
          () -> {
            for (int i = 1; i <= SWITCHOVERS; i++) {
              controller.require(
                  new Request.Switchover(group.awaitPrimary().endpoint().toString()), progress);
              out.printf(
                  "Switchover %d of %d: the primary is %s%n",
                  i, SWITCHOVERS, group.awaitPrimary().endpoint());
              Thread.sleep(BETWEEN);
            }
          };
      LoadReport report = LoadReport.of(switchovers, address, keys, out);
      out.print(report.text());
      out.printf(
          "%n%s%n",
          report.isClean() ? "The primary changed with no error and no lost write." : "FAILED");
      return report.isClean();
    }
  }
}
