package io.baton.proxy.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.simulator.Answer;
import io.baton.simulator.SimClient;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Passwords change behind the proxy as they do on a node. */
class LoginsTest extends ProxyScenario {
  @Test
  void aNewPasswordHoldsForNewClientsAtOnceAndForNoOthers() {
    client.call("SET b 1");
    sim.runFor(200);
    assertThat(client.call("CONFIG SET masterauth secret requirepass secret")).isEqualTo("OK");
    assertThat(app.connect(firstReplica).call("PING")).startsWith("-NOAUTH");

    SimClient late = app.connect(proxy);
    for (String command : List.of("GET b", "PING", "HELLO 3", "SELECT 3", "CLIENT LIST")) {
      assertThat(late.call(command)).startsWith("-NOAUTH");
    }
    assertThat(late.call("AUTH secret")).isEqualTo("OK");
    sim.runFor(200);
    client.call("CONFIG SET masterauth other requirepass other");
    sim.runFor(130_000);

    for (SimClient old : List.of(client, late)) {
      assertThat(old.call("MGET a b c")).isEqualTo("[(nil), 1, (nil)]");
    }
    assertThat(app.connect(proxy).call("AUTH secret")).startsWith("-WRONGPASS");
    assertThat(client.call("RESET")).isEqualTo("RESET");
    assertThat(client.call("GET b")).startsWith("-NOAUTH");
  }

  @Test
  void theClientOfADeletedUserIsClosed() {
    cluster.nodes().forEach(node -> node.run("ACL SETUSER app on >secret +@all ~*"));
    client.call("AUTH app secret");
    client.call("GET b");
    cluster.nodes().forEach(node -> node.run("ACL DELUSER app"));

    assertThat(client.call("GET b")).startsWith("-WRONGPASS");
    sim.runUntil("it is closed", () -> !client.isOpen());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CLIENT LIST",
        "CLIENT KILL TYPE normal",
        "CONFIG SET maxmemory 1gb",
        "CLIENT TRACKING ON"
      })
  void whatTheProxyDoesItselfNeedsTheRight(String command) {
    cluster
        .nodes()
        .forEach(node -> node.run("ACL SETUSER app on >secret +@all -@admin -client|tracking ~*"));
    SimClient limited = app.connect(proxy);
    limited.call("AUTH app secret");

    assertThat(limited.call(command)).startsWith("-NOPERM");
    assertThat(limited.call("GET b")).isEqualTo(Answer.NIL);
    assertThat(client.call("PING")).isEqualTo("PONG");
  }

  @Test
  void clientsAreListedAndKilled() {
    SimClient worker = app.connect(proxy);
    worker.call("SELECT 3");
    worker.call("CLIENT SETNAME worker");
    Answer blocked = worker.send("BLPOP jobs 0");
    sim.runFor(20);

    assertThat(client.call("CLIENT LIST").lines()).hasSize(2);
    assertThat(client.call("CLIENT LIST NAME worker"))
        .contains(" name=worker ", " flags=b ", " db=3 ", " cmd=blpop ")
        .hasLineCount(1);
    assertThat(client.call("CLIENT KILL TYPE normal")).isEqualTo("1");
    assertThat(blocked.text()).isEqualTo(Answer.CLOSED);
    assertThat(client.call("CLIENT KILL 10.9.9.9:1")).isEqualTo("-ERR No such client");
  }

  @Test
  void aSettingThatANodeMissesIsReported() {
    firstReplica.crash();
    assertThat(client.call("CONFIG SET maxmemory 1gb"))
        .startsWith("-ERR Only 5 of 6 nodes")
        .contains(firstReplica.address());
    assertThat(client.call("CONFIG GET maxmemory")).isEqualTo("[maxmemory, 1073741824]");
  }
}
