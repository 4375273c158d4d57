package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.node.host.NodePoint;
import io.baton.simulator.Answer;
import io.baton.simulator.Moment;
import io.baton.simulator.SimClient;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a standalone replica tells a client that follows redirects. */
class RedirectTest extends GroupScenario {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "INCR counter",
        "GET counter",
        "DBSIZE",
        "FLUSHALL",
        "WATCH counter",
        "EVAL return 1 counter",
        "EVAL return 0",
        "BLPOP list 0"
      })
  void aDataCommandIsRedirected(String command) {
    assertThat(connect(replica).call(command)).isEqualTo(redirectTo(primary));
  }

  @Test
  void readsStayAfterReadonlyAndOtherCommandsAlways() {
    SimClient client = connect(replica);
    assertThat(client.call("PING")).isEqualTo("PONG");
    assertThat(client.call("PUBLISH channel text")).isEqualTo("0");

    client.call("READONLY");

    assertThat(client.call("GET counter")).isEqualTo("0");
    assertThat(client.call("EVAL", "return redis.call('GET', 'counter')", 0)).isEqualTo("0");
    assertThat(client.call("EVAL", "return redis.call('INCR', 'counter')", 0))
        .startsWith("-READONLY");
    assertThat(client.call("INCR counter")).isEqualTo(redirectTo(primary));
  }

  @Test
  void anyOtherClientMayReadButNotWrite() {
    assertThat(app.connect(replica).call("GET counter")).isEqualTo("0");
    assertThat(app.connect(replica).call("INCR counter")).startsWith("-READONLY");
  }

  @Test
  void theAnnouncedAddressReplacesThePrimarys() {
    replica.run("CONFIG SET redirect-announce-address db.example:6379");

    assertThat(connect(replica).call("INCR counter")).isEqualTo("-REDIRECT db.example:6379");
    assertThat(replica.call("CONFIG SET redirect-announce-address nowhere")).contains("HOST:PORT");
  }

  @Test
  void aRedirectWhileQueueingAbortsTheTransaction() {
    SimClient client = connect(replica);
    client.call("MULTI");

    assertThat(client.call("INCR counter")).isEqualTo(redirectTo(primary));
    assertThat(client.call("EXEC")).startsWith("-EXECABORT");
  }

  @Test
  void aSwitchAfterQueueingRedirectsExec() {
    SimClient client = connect(primary);
    client.call("MULTI");
    client.call("INCR counter");

    switchOver(primary, replica);

    assertThat(client.call("EXEC")).isEqualTo(redirectTo(replica));
    assertThat(client.call("EXEC")).contains("without MULTI");
    assertThat(replica.call("GET counter")).isEqualTo("0");
  }

  @Test
  void aBlockedClientIsLeftAloneUntilTheSwitchIsCertain() {
    Answer follower = connect(primary).send("BLPOP list 0");
    Answer other = app.connect(primary).send("BLPOP list 0");
    Moment asked = primary.at(NodePoint.ASKING_TO_TAKE_OVER).then(() -> replica.blockTo(primary));
    beginSwitch(primary, replica, "");
    asked.await();
    sim.runFor(500);
    assertThat(follower.isDone()).isFalse();
    assertThat(other.isDone()).isFalse();

    sim.heal();

    assertThat(follower.text()).isEqualTo(redirectTo(replica));
    replica.run("RPUSH list element");
    assertThat(other.text()).isEqualTo("[list, element]");
  }
}
