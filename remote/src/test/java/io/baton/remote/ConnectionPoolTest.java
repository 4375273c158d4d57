package io.baton.remote;

import static io.baton.remote.ScriptedNetwork.NODE;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.RespWriter;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectionPoolTest {
  private final ScriptedNetwork network = new ScriptedNetwork();
  private final ConnectionPool pool = new ConnectionPool(network, network, 5000);
  private final List<Object> outcomes = new ArrayList<>();

  @Test
  void aSlowCommandHoldsUpNoOtherAndOneIdleConnectionIsKept() {
    call();
    call();
    network.peers.get(1).answer(":2\r\n");
    network.peers.get(0).answer(":1\r\n");
    call();

    assertThat(outcomes).containsExactly(new Reply.Int(2), new Reply.Int(1));
    assertThat(network.peers).extracting(peer -> peer.closed).containsExactly(true, false);
    assertThat(network.peers.get(1).flushes).hasSize(2);
  }

  @Test
  void aCommandWithoutAReplyFailsInTime() {
    call();
    network.pass(4999);
    assertThat(outcomes).isEmpty();

    network.pass(1);

    assertThat(outcomes).containsExactly(new ConnectionFailure.Lost(NODE, "no reply in 5 s", true));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anIdleConnectionThatExpiresOrBreaksIsNotUsedAgain(boolean breaks) {
    call();
    network.peers.getFirst().answer(":1\r\n");
    if (breaks) {
      network.peers.getFirst().hangUp();
    } else {
      network.pass(60_000);
    }

    call();

    assertThat(network.peers).extracting(peer -> peer.closed).containsExactly(true, false);
    assertThat(outcomes).containsExactly(new Reply.Int(1));
  }

  @Test
  void nothingIsHeardOrSentAfterClosing() {
    call();
    pool.close();
    call();
    network.pass(60_000);

    assertThat(outcomes).isEmpty();
    assertThat(network.peers).extracting(peer -> peer.closed).containsExactly(true);
  }

  private void call() {
    pool.call(NODE, RespWriter.encode("PING"), outcomes::add, outcomes::add);
  }
}
