package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.node.host.NodePoint;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import io.baton.simulator.Answer;
import io.baton.simulator.SimClient;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The simulated world keeps the contracts of the real one. */
class SimulationTest extends Scenario {
  private final SimNode node = sim.node("node").start();

  @Test
  void bytesBeyondTheWindowStayUnsentThenArriveWholeAndDrain() {
    byte[] bytes = new byte[1 << 20];
    sim.random().nextBytes(bytes);
    var receiver = new Recorder();
    var sender = new Recorder();
    node.listen(7, _ -> receiver);
    node.pause();

    Link link = app.dial(new Endpoint(node.address(), 7), sender);
    link.send(bytes);
    sim.runFor(100);
    assertThat(link.unsentBytes()).isBetween(1L, bytes.length - 1L);

    node.resume();
    sim.runUntil("all has arrived", () -> receiver.bytes.size() == bytes.length);
    link.close();
    sim.runFor(100);
    assertThat(receiver.bytes.toByteArray()).isEqualTo(bytes);
    assertThat(sender.events).containsExactly("connected", "drained");
    assertThat(receiver.events).containsExactly("closed by the peer");
  }

  @Test
  void aCrashClosesConnectionsAndRefusesNewOnes() {
    SimClient client = app.connect(node);
    assertThat(client.call("PING")).isEqualTo("PONG");

    node.crash();
    sim.runFor(10);

    assertThat(client.isOpen()).isFalse();
    assertThat(app.connect(node).call("PING")).isEqualTo(Answer.CLOSED);
  }

  @Test
  void aLossOfPowerIsNoticedOnlyBySendingToTheRestartedMachine() {
    SimClient client = app.connect(node);
    assertThat(client.call("PING")).isEqualTo("PONG");

    node.losePower();
    sim.runFor(1000);
    node.start();
    sim.runFor(1000);

    assertThat(client.isOpen()).isTrue();
    assertThat(client.call("PING")).isEqualTo(Answer.CLOSED);
  }

  @Test
  void aOneWayPartitionHoldsUpOnlyOneWay() {
    SimClient client = app.connect(node);
    assertThat(client.call("PING")).isEqualTo("PONG");

    node.blockTo(app);
    Answer answer = client.send("SET k v");
    sim.runFor(1000);
    assertThat(node.call("GET k")).isEqualTo("v");
    assertThat(answer.isDone()).isFalse();

    sim.heal();
    assertThat(answer.text()).isEqualTo("OK");
  }

  @Test
  void aCutEndsAConnectionAtBothEnds() {
    SimClient client = app.connect(node);
    assertThat(client.call("PING")).isEqualTo("PONG");
    Answer underWay = client.send("SET k v");

    node.cutFrom(app);

    assertThat(underWay.text()).isEqualTo(Answer.CLOSED);
    assertThat(node.call("GET k")).isEqualTo(Answer.NIL);
  }

  @Test
  void aNodeCrashedAtAFaultPointSendsNothingAfterIt() {
    node.at(NodePoint.SAVED).then(node::crash);

    assertThat(app.connect(node).call("SAVE")).isEqualTo(Answer.CLOSED);
    assertThat(node.disk().read("dump.rdb")).isPresent();
  }

  @Test
  void anExceptionInsideANodeFailsTheRun() {
    node.at(NodePoint.SAVED)
        .then(
            () -> {
              throw new IllegalStateException("a bug");
            });
    node.run("BGSAVE");

    assertThatThrownBy(() -> sim.runFor(100)).hasMessage("a bug");
  }

  private static final class Recorder implements Link.Listener {
    final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    final List<String> events = new ArrayList<>();

    @Override
    public void connected() {
      events.add("connected");
    }

    @Override
    public void received(byte[] array, int offset, int length) {
      bytes.write(array, offset, length);
    }

    @Override
    public void drained() {
      events.add("drained");
    }

    @Override
    public void closed(String reason) {
      events.add(reason);
    }
  }
}
