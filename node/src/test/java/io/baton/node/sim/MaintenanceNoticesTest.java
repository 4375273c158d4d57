package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.node.sim.SimCluster.Shard;
import io.baton.protocol.SlotSet;
import io.baton.simulator.SimClient;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a client hears after CLIENT MAINT_NOTIFICATIONS ON. */
class MaintenanceNoticesTest extends GroupScenario {
  private static final List<String> SWITCH =
      List.of("[FAILING_OVER, N, 10, [\"1\"]]", "[FAILED_OVER, N, [\"1\"]]");

  @Test
  void aSwitchHasABeginningAndAnEndAndMovesOnlyThoseThatAreForwarded() {
    primary.run("CONFIG SET redirect-announce-address stable:6379");
    SimClient busy = app.connect(primary);
    List<String> heard = listen(busy, "ON moving-endpoint-type Internal-IP");
    List<String> idle = listen(app.connect(primary), "on");

    switchOver(primary, replica);
    busy.call("INCR counter");
    busy.call("INCR counter");

    assertThat(shapes(idle)).isEqualTo(SWITCH);
    assertThat(shapes(heard))
        .startsWith(SWITCH.toArray(String[]::new))
        .hasSize(3)
        .endsWith("[MOVING, N, 10, stable:6379]");
    assertThat(heard.stream().map(push -> push.split(", ", -1)[1])).doesNotHaveDuplicates();
  }

  @Test
  void aSwitchThatFailsEndsToo() {
    List<String> heard = listen(app.connect(primary), "ON");
    stopInTheHold("");
    primary.run("FAILOVER ABORT");
    sim.runFor(10);

    assertThat(shapes(heard)).isEqualTo(SWITCH);
  }

  @Test
  void aStoppingPrimaryNamesNoAddressThatIsNotStable() {
    List<String> wantsAddress = listen(app.connect(primary), "ON");
    List<String> wantsNone = listen(app.connect(primary), "ON moving-endpoint-type none");
    List<String> wantsNothing = listen(app.connect(primary), "OFF");

    primary.terminate();
    sim.runUntil("it has stopped", () -> !primary.isUp());

    assertThat(shapes(wantsAddress)).isEqualTo(SWITCH);
    assertThat(shapes(wantsNone)).endsWith("[MOVING, N, 10, (nil)]");
    assertThat(wantsNothing).isEmpty();
  }

  @Test
  void aMoveIsAnnouncedAndEndsWithWhereTheSlotsWent() {
    var cluster = new SimCluster(sim, List.of(Shard.of(sim, "x", 0), Shard.of(sim, "y", 0)));
    SimNode source = cluster.primaries().getFirst();
    SimNode target = cluster.primaries().getLast();
    List<String> heard = listen(app.connect(source), "ON");

    cluster.migrate(source, SlotSet.parse("5,7-9"), target);
    sim.pollUntil("the move ends", () -> !cluster.hasOpenJob());
    sim.runFor(200);

    assertThat(shapes(heard))
        .containsExactly(
            "[SMIGRATING, N, 5,7-9]",
            "[SMIGRATED, N, [[" + source.endpoint() + ", " + target.endpoint() + ", 5,7-9]]]");
  }

  @Test
  void aBadRequestIsRefused() {
    SimClient client = app.connect(primary);
    assertThat(client.call("CLIENT MAINT_NOTIFICATIONS ON")).contains("need RESP3");
    client.call("HELLO 3");
    assertThat(client.call("CLIENT MAINT_NOTIFICATIONS ON moving-endpoint-type far"))
        .isEqualTo("-ERR syntax error");
  }

  private static List<String> listen(SimClient client, String choice) {
    client.call("HELLO 3");
    assertThat(client.call("CLIENT MAINT_NOTIFICATIONS " + choice)).isEqualTo("OK");
    return client.listen();
  }

  private static List<String> shapes(List<String> pushes) {
    return pushes.stream().map(push -> push.replaceFirst("\\d+", "N")).toList();
  }
}
