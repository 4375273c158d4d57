package io.baton.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.protocol.resp.Reply;
import org.junit.jupiter.api.Test;

/** The demo's verdict is worth something only if its checks can fail. */
class LedgerTest {
  private static final int COUNTER = 0;
  private static final int VALUE = 1;

  private final Ledger ledger = new Ledger(0, 3);

  @Test
  void faithfulServerGivesNoFindings() {
    ledger.recordWrite(COUNTER, new Reply.Int(1));
    ledger.recordRead(COUNTER, bulk("1"));
    ledger.recordRead(VALUE, set(VALUE));

    assertThat(ledger.findings().firstProblem()).isEmpty();
  }

  @Test
  void olderOrMissingValueIsALostWrite() {
    Reply older = set(VALUE);
    set(VALUE);
    ledger.recordRead(VALUE, older);
    ledger.recordWrite(COUNTER, new Reply.Int(1));
    ledger.recordRead(COUNTER, new Reply.Nil());

    assertThat(ledger.findings().lost()).isEqualTo(2);
  }

  @Test
  void counterThatRunsAheadIsADoubledWrite() {
    ledger.recordWrite(COUNTER, new Reply.Int(2));

    assertThat(ledger.findings().doubled()).isEqualTo(1);
  }

  @Test
  void anotherKeysValueIsAnError() {
    set(VALUE);
    ledger.recordRead(VALUE, set(2));

    assertThat(ledger.findings().errors()).isEqualTo(1);
  }

  @Test
  void writeThatGotAnErrorMayHaveHappened() {
    ledger.recordWrite(COUNTER, new Reply.Failure("TRYAGAIN"));
    ledger.recordRead(COUNTER, bulk("1"));

    assertThat(ledger.findings().errors()).isEqualTo(1);
    assertThat(ledger.findings().doubled()).isZero();
  }

  /** Acknowledges a SET, and gives what a GET should then answer. */
  private Reply set(int key) {
    String value = ledger.writeCommand(key)[2];
    ledger.recordWrite(key, new Reply.Status("OK"));
    return bulk(value);
  }

  private static Reply bulk(String text) {
    return new Reply.Bulk(text.getBytes(UTF_8));
  }
}
