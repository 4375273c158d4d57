package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.simulator.Answer;
import io.baton.simulator.SimClient;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The order in which blocked clients are served, and the other ways in which a wait ends. */
class BlockingTest extends Scenario {
  private final SimNode node = sim.node("a", "save ''").start();

  @Test
  void clientsAreServedInTheOrderInWhichTheyBegan() {
    Answer first = block("BLPOP other jobs 0");
    Answer second = block("BRPOP jobs 0");
    Answer third = block("BLPOP jobs 0");

    node.run("RPUSH jobs a b");
    assertThat(first.text() + second.text()).isEqualTo("[jobs, a][jobs, b]");
    Answer late = block("BLPOP jobs 0");
    node.run("RPUSH jobs c");
    assertThat(third.text()).isEqualTo("[jobs, c]");
    assertThat(late.isDone()).isFalse();
  }

  @Test
  void aWaiterIsServedBeforeThePushersNextCommand() {
    Answer waiter = block("BLPOP jobs 0");
    SimClient pusher = app.connect(node);

    pusher.queue("RPUSH jobs a");
    assertThat(pusher.call("LPOP jobs")).isEqualTo(Answer.NIL);
    assertThat(waiter.text()).isEqualTo("[jobs, a]");
  }

  @Test
  void aWaiterSeesOnlyWhatATransactionLeavesAndKeepsItsPlace() {
    Answer first = block("BLPOP jobs 0");
    Answer second = block("BLPOP jobs 0");

    List.of("MULTI", "RPUSH jobs a", "DEL jobs", "SET jobs text", "EXEC", "DEL jobs")
        .forEach(node::run);
    node.run("RPUSH jobs b");
    assertThat(first.text()).isEqualTo("[jobs, b]");
    assertThat(second.isDone()).isFalse();
  }

  @Test
  void servingOneWaiterMayServeTheNext() {
    Answer last = block("BLPOP c 0");
    block("BLMOVE b c LEFT LEFT 0");
    block("BLMOVE a b LEFT LEFT 0");

    node.run("RPUSH a job");
    assertThat(last.text()).isEqualTo("[c, job]");
    assertThat(node.call("DBSIZE")).isEqualTo("0");
  }

  @Test
  void aKeyThatArrivesByRenameOrSwapWakesItsWaiter() {
    Answer renamed = block("BLPOP x 0");
    Answer swapped = block("BLPOP y 0");

    List.of("RPUSH a 1", "RENAME a x", "SELECT 1", "RPUSH y 2", "SWAPDB 0 1").forEach(node::run);
    assertThat(renamed.text() + swapped.text()).isEqualTo("[x, 1][y, 2]");
  }

  @Test
  void laterCommandsWaitBehindABlockedOneUntilItsTimeIsUp() {
    SimClient client = app.connect(node);
    Answer blocked = client.queue("BLPOP jobs 1");
    Answer behind = client.send("RPUSH jobs own");

    sim.runFor(900);
    assertThat(behind.isDone()).isFalse();
    assertThat(blocked.text() + behind.text()).isEqualTo(Answer.NIL + "1");
  }

  @Test
  void aClientThatHasLeftTakesNothing() {
    block("BLPOP jobs 0");
    node.run("CLIENT KILL TYPE normal");

    node.run("RPUSH jobs a");
    assertThat(node.call("LLEN jobs")).isEqualTo("1");
    assertThat(node.info("total_blocking_keys")).isEqualTo("0");
  }

  @Test
  void clientUnblockEndsAWaitEitherWay() {
    SimClient client = app.connect(node);
    String id = client.call("CLIENT ID");
    Answer first = client.queue("BLPOP jobs 0");
    Answer second = client.send("WAITAOF 0 1 0");
    sim.runFor(10);

    assertThat(node.call("CLIENT UNBLOCK", id, "ERROR")).isEqualTo("1");
    assertThat(first.text()).startsWith("-UNBLOCKED");
    assertThat(node.call("CLIENT UNBLOCK", id)).isEqualTo("1");
    assertThat(second.text()).isEqualTo("[0, 0]");
    assertThat(node.call("CLIENT UNBLOCK", id)).isEqualTo("0");
  }

  @Test
  void aPrimaryThatBecomesAReplicaEndsTheWaitsForWrites() {
    Answer waiter = block("BLPOP jobs 0");

    node.run("REPLICAOF", sim.node("b", "save ''").start().address(), 6379);
    assertThat(waiter.text()).startsWith("-UNBLOCKED force unblock");
  }

  private Answer block(String command) {
    Answer answer = app.connect(node).send(command);
    sim.runFor(10);
    assertThat(answer.isDone()).isFalse();
    return answer;
  }
}
