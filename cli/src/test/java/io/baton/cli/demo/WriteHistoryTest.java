package io.baton.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.protocol.resp.Reply;
import org.junit.jupiter.api.Test;

/** The demo's verdict is worth something only if its checks can fail. */
class WriteHistoryTest {
  private static final int COUNTER = 0;
  private static final int VALUE = 1;

  private final WriteHistory history = new WriteHistory(0, 3);

  @Test
  void faithfulServerGivesNoFindings() {
    history.recordWrite(COUNTER, new Reply.Int(1));
    history.recordRead(COUNTER, bulk("1"));
    history.recordRead(VALUE, set(VALUE));

    assertThat(history.findings().firstProblem()).isEmpty();
  }

  @Test
  void olderOrMissingValueIsALostWrite() {
    Reply older = set(VALUE);
    set(VALUE);
    history.recordRead(VALUE, older);
    history.recordWrite(COUNTER, new Reply.Int(1));
    history.recordRead(COUNTER, new Reply.Nil());

    assertThat(history.findings().lost()).isEqualTo(2);
  }

  @Test
  void counterThatRunsAheadIsADoubledWrite() {
    history.recordWrite(COUNTER, new Reply.Int(2));

    assertThat(history.findings().doubled()).isEqualTo(1);
  }

  @Test
  void anotherKeysValueIsAnError() {
    set(VALUE);
    history.recordRead(VALUE, set(2));

    assertThat(history.findings().errors()).isEqualTo(1);
  }

  @Test
  void writeThatGotAnErrorMayHaveHappened() {
    history.recordWrite(COUNTER, new Reply.Failure("TRYAGAIN"));
    history.recordRead(COUNTER, bulk("1"));

    assertThat(history.findings().errors()).isEqualTo(1);
    assertThat(history.findings().doubled()).isZero();
  }

  /** Acknowledges a SET, and gives what a GET should then answer. */
  private Reply set(int key) {
    String value = history.writeCommand(key)[2];
    history.recordWrite(key, new Reply.Status("OK"));
    return bulk(value);
  }

  private static Reply bulk(String text) {
    return new Reply.Bulk(text.getBytes(UTF_8));
  }
}
