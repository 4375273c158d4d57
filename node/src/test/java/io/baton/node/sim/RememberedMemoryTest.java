package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.simulator.SimClient;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What clients ask a node to remember for them. Here that may take 16 MB. */
class RememberedMemoryTest extends Scenario {
  private static final String REFUSAL = "-OOM subscriptions, watched keys";
  private static final String LONG_NAME = "n".repeat(50_000);

  private final SimNode node =
      sim.node("a", "save ''", "memory-guard-percent 0").inContainerOf(128 << 20).start();
  private final SimClient client = app.connect(node);

  @ParameterizedTest
  @CsvSource({
    "WATCH, UNWATCH",
    "SUBSCRIBE, UNSUBSCRIBE",
    "PSUBSCRIBE, RESET",
    "SSUBSCRIBE, QUIT",
    "CLIENT TRACKING ON BCAST PREFIX, CLIENT TRACKING OFF"
  })
  void isCountedRefusedAndGivenBack(String remember, String forget) {
    SimClient other = app.connect(node);
    other.call("WATCH", names(300));
    assertThat(clientBytes()).isBetween(15_000_000L, 15_100_000L);

    String tooLong = LONG_NAME.repeat(40);
    assertThat(client.call(remember, tooLong)).startsWith(REFUSAL);
    other.call("QUIT");
    client.listen();
    client.send(remember, tooLong);
    assertThat(clientBytes()).isBetween(2_000_000L, 2_001_000L);
    assertThat(node.call("CLIENT LIST")).containsPattern("tot-mem=2000\\d{3} ");

    client.send(forget);
    assertThat(clientBytes()).isLessThan(1000);
  }

  @Test
  void aRefusedCommandRemembersNoneOfItsNames() {
    assertThat(client.call("WATCH", names(340))).startsWith(REFUSAL);
    assertThat(node.info("total_watched_keys")).isEqualTo("0");
    assertThat(client.call("SUBSCRIBE", names(340))).startsWith(REFUSAL);
    assertThat(node.call("PUBSUB CHANNELS")).isEqualTo("[]");
  }

  @Test
  void aBlockedCommandCountsUntilItEnds() {
    client.send("BLMPOP 2 100", Stream.concat(Stream.of(names(100)), Stream.of("LEFT")).toArray());
    assertThat(clientBytes()).isBetween(10_000_000L, 10_100_000L);
    assertThat(app.connect(node).call("BLPOP", LONG_NAME.repeat(80), 0)).startsWith(REFUSAL);
    sim.runFor(2000);
    assertThat(clientBytes()).isLessThan(1000);
  }

  @Test
  void maxmemoryClientsClosesTheClientThatWatchesMost() {
    client.call("WATCH", names(10));
    node.run("CONFIG SET maxmemory-clients 400kb");
    sim.runUntil("the client is closed", () -> !client.isOpen());
    assertThat(node.info("total_watched_keys")).isEqualTo("0");
  }

  @Test
  void aNameHasALimit() {
    assertThat(client.call("CLIENT SETNAME", "n".repeat(4096))).isEqualTo("OK");
    assertThat(client.call("CLIENT SETNAME", "n".repeat(4097))).contains("cannot be longer");
  }

  private long clientBytes() {
    sim.runFor(500);
    return Long.parseLong(node.info("mem_clients_normal"));
  }

  private static Object[] names(int count) {
    return IntStream.range(0, count).mapToObj(i -> i + LONG_NAME).toArray();
  }
}
