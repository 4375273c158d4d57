package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.simulator.Answer;
import io.baton.simulator.SimClient;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** MULTI, EXEC and WATCH between several clients. One client's are compared with Valkey's. */
class TransactionTest extends Scenario {
  private final SimNode node = sim.node("a", "save ''").start();
  private final SimClient client = app.connect(node);

  @ParameterizedTest
  @CsvSource({
    "present, SET present 1,       (nil)",
    "present, EXPIRE present 100,  (nil)",
    "present, FLUSHALL,            (nil)",
    "present, SWAPDB 0 1,          (nil)",
    "present, GET present,         [PONG]",
    "present, SET present 2 NX,    [PONG]",
    "absent,  RENAME present absent, (nil)",
    "absent,  DEL absent,          [PONG]",
    "absent,  FLUSHALL,            [PONG]"
  })
  void execFailsOnlyIfAWatchedKeyWasWritten(String watched, String meanwhile, String outcome) {
    node.run("SET present 1");
    client.call("WATCH", watched);
    node.run(meanwhile);

    assertThat(transaction("PING")).isEqualTo(outcome);
    assertThat(node.info("total_watched_keys")).isEqualTo("0");
  }

  @Test
  void aKeyWhoseTimeIsUpHasChangedEvenBeforeItIsDeleted() {
    node.run("SET key 1 PX 50");
    client.call("WATCH key");
    node.run("CLIENT PAUSE 10000 WRITE");
    sim.runFor(200);

    assertThat(node.call("DBSIZE")).isEqualTo("1");
    assertThat(transaction("PING")).isEqualTo(Answer.NIL);
  }

  @Test
  void aRefusalWhileQueueingRunsNothingButAFailureWhileRunningSkipsOneCommand() {
    assertThat(transaction("INCR n", "NONSENSE")).startsWith("-EXECABORT");
    assertThat(transaction("INCR n", "LPOP n", "BLPOP jobs 0", "INCR n"))
        .matches("\\[1, -WRONGTYPE.*, \\(nil\\), 2]");
  }

  @Test
  void aPauseHoldsATransactionThatWritesAndBeginsOnlyAfterItsOwn() {
    assertThat(transaction("CLIENT PAUSE 1000 WRITE", "INCR n")).isEqualTo("[OK, 1]");
    assertThat(transaction("GET n")).isEqualTo("[1]");

    long start = sim.clock().millis();
    assertThat(transaction("INCR n")).isEqualTo("[2]");
    assertThat(sim.clock().millis() - start).isGreaterThan(900);
  }

  private String transaction(String... commands) {
    client.queue("MULTI");
    List.of(commands).forEach(client::queue);
    return client.call("EXEC");
  }
}
